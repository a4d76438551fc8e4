//! The xApp's state machine. It has no socket and no clock: events come in with their time, and
//! actions come out.
//!
//! ```text
//!            ┌─ node ────────────────────────────────────────────┐
//!  reports ─►│ link ─► sensing ─► decider ─► steering ─► link    │─► controls
//!            └──────────│───▲────────────────────────────────────┘
//!               Classify▼   │Classified
//! ```

mod backoff;
mod decider;
mod dwells;
mod ladder;
mod link;
mod node;
mod notice;
mod order;
mod pace;
mod sensing;
mod status;
mod steering;

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

pub use notice::{Decision, Fault, Handover, Notice, Obstacle};
pub use status::NodeStatus;

use self::node::Node;
use crate::e2::{NodeId, RanFunction, ToNode, ToRic};
use crate::policy::Policy;
use crate::radio::{Capture, ControlId, Csi, DwellId, Frequency, Technology, Time, Verdict};
use crate::spectrum::Classifier;

/// Something that happened.
#[derive(Debug)]
pub enum Event {
    /// A node is there with these functions, and holds no subscription of ours.
    NodeUp(NodeId, Vec<RanFunction>),
    /// A node's functions are now these.
    Functions(NodeId, Vec<RanFunction>),
    /// A node has dropped its subscriptions.
    Reset(NodeId),
    /// A node is gone.
    NodeDown(NodeId),
    /// A node sent this.
    Message(NodeId, ToRic),
    /// A [`Job`] is done.
    Classified(Ticket, Verdict),
    /// The policy in force is now this.
    Policy(Policy),
}

/// Something to do.
#[derive(Debug)]
pub enum Action {
    /// Send this, without delay.
    Send(NodeId, ToNode),
    /// Run this job, and pass on the event that it returns. May be dropped under overload.
    Classify(Job),
    /// Offer this to the core memory. May be dropped under overload.
    Learn(NodeId, Csi),
    /// Tell the operator.
    Tell(NodeId, Notice),
}

/// A window to classify.
#[derive(Debug)]
pub struct Job {
    ticket: Ticket,
    capture: Capture,
    /// The cell of ours that is in it, and does not count.
    own: Option<Technology>,
}

impl Job {
    /// Classifies the window, and returns the event that answers the job.
    pub fn run(self, classifier: &mut Classifier) -> Event {
        Event::Classified(
            self.ticket,
            classifier.classify(&self.capture.samples, self.own),
        )
    }
}

/// Says which window a verdict is about.
#[derive(Clone, Debug)]
pub struct Ticket {
    node: NodeId,
    dwell: DwellId,
    channel: Frequency,
    start: Time,
}

/// What a [`Controller`] starts with.
#[derive(Clone, Debug)]
pub struct Options {
    /// The policy until an [`Event::Policy`] brings another.
    pub policy: Policy,
    /// How often to ask for each UE's CSI, if at all.
    pub csi_period: Option<Duration>,
    /// Control ids count up from here. Nodes remember them, so a restart must begin higher.
    pub first_control: ControlId,
}

/// Controls every node that has our service model.
pub struct Controller {
    nodes: BTreeMap<NodeId, Node>,
    policy: Policy,
    csi_period: Option<Duration>,
    outbox: Outbox,
}

impl Controller {
    /// A controller that knows no node yet.
    pub fn new(options: Options) -> Self {
        let outbox = Outbox {
            actions: VecDeque::new(),
            next_id: options.first_control.0,
            next_request: 0,
        };
        Self {
            nodes: BTreeMap::new(),
            policy: options.policy,
            csi_period: options.csi_period,
            outbox,
        }
    }

    /// Takes one event.
    pub fn handle(&mut self, now: Time, event: Event) {
        match event {
            Event::NodeUp(id, functions) => self.admit(now, &id, &functions),
            Event::Functions(id, functions) => {
                if !self
                    .nodes
                    .get(&id)
                    .is_some_and(|node| functions.contains(node.function()))
                {
                    self.with_node(now, &id, Node::release);
                    self.admit(now, &id, &functions);
                }
            }
            Event::Reset(id) => self.with_node(now, &id, Node::on_reset),
            Event::NodeDown(id) => {
                self.nodes.remove(&id);
                self.outbox
                    .context(now, &id, &self.policy)
                    .tell(Notice::Left);
            }
            Event::Message(id, message) => {
                self.with_node(now, &id, |node, cx| node.on_message(cx, message))
            }
            Event::Classified(ticket, verdict) => {
                self.with_node(now, &ticket.node, |node, cx| {
                    node.on_verdict(cx, &ticket, verdict)
                });
            }
            Event::Policy(policy) => {
                self.policy = policy;
                self.for_each(now, |_| true, Node::on_policy);
            }
        }
    }

    /// When [`handle_timeout`](Self::handle_timeout) is next due.
    pub fn poll_timeout(&self) -> Option<Time> {
        self.nodes.values().map(Node::deadline).min()
    }

    /// Acts on the deadlines that have passed.
    pub fn handle_timeout(&mut self, now: Time) {
        self.for_each(now, |node| node.deadline() <= now, Node::advance);
    }

    /// The next thing to do.
    pub fn poll_action(&mut self) -> Option<Action> {
        self.outbox.actions.pop_front()
    }

    /// The policy in force.
    pub fn policy(&self) -> &Policy {
        &self.policy
    }

    /// Whether any node is in the middle of a handover.
    pub fn is_handing_over(&self) -> bool {
        self.nodes.values().any(Node::is_handing_over)
    }

    /// Every controlled node, as it is now.
    pub fn status(&self, now: Time) -> Vec<NodeStatus> {
        self.nodes
            .iter()
            .map(|(id, node)| node.status(id, now, &self.policy))
            .collect()
    }

    fn admit(&mut self, now: Time, id: &NodeId, functions: &[RanFunction]) {
        self.nodes.remove(id);
        let mut cx = self.outbox.context(now, id, &self.policy);
        match Node::new(&mut cx, functions, self.csi_period) {
            Ok(node) => drop(self.nodes.insert(id.clone(), node)),
            Err(fault) => cx.tell(fault),
        }
    }

    fn with_node(&mut self, now: Time, id: &NodeId, act: impl FnOnce(&mut Node, &mut Context)) {
        if let Some(node) = self.nodes.get_mut(id) {
            act(node, &mut self.outbox.context(now, id, &self.policy));
        }
    }

    fn for_each(
        &mut self,
        now: Time,
        due: impl Fn(&Node) -> bool,
        act: fn(&mut Node, &mut Context),
    ) {
        for (id, node) in self.nodes.iter_mut().filter(|(_, node)| due(node)) {
            act(node, &mut self.outbox.context(now, id, &self.policy));
        }
    }
}

struct Outbox {
    actions: VecDeque<Action>,
    next_id: u64,
    next_request: u16,
}

impl Outbox {
    fn context<'a>(&'a mut self, now: Time, id: &'a NodeId, policy: &'a Policy) -> Context<'a> {
        Context {
            now,
            id,
            policy,
            outbox: self,
        }
    }
}

/// What the parts of a node need from the controller while they handle one event.
struct Context<'a> {
    now: Time,
    id: &'a NodeId,
    policy: &'a Policy,
    outbox: &'a mut Outbox,
}

impl Context<'_> {
    fn act(&mut self, action: Action) {
        self.outbox.actions.push_back(action);
    }

    fn send(&mut self, message: ToNode) {
        self.act(Action::Send(self.id.clone(), message));
    }

    fn tell(&mut self, notice: impl Into<Notice>) {
        self.act(Action::Tell(self.id.clone(), notice.into()));
    }

    fn control_id(&mut self) -> ControlId {
        self.outbox.next_id += 1;
        ControlId(self.outbox.next_id)
    }

    /// An instance id for a RIC request. It is never 0, which the O-RAN SC RIC takes for failure.
    fn request_instance(&mut self) -> u16 {
        self.outbox.next_request = self.outbox.next_request % u16::MAX + 1;
        self.outbox.next_request
    }
}

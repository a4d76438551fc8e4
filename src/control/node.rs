//! One controlled node: joins its link, its sensing and its steering.

use std::time::Duration;

use super::link::{Link, STATE_PERIOD};
use super::sensing::Sensing;
use super::steering::{Steering, View};
use super::{Action, Context, Fault, NodeStatus, Notice, Ticket};
use crate::e2::{NodeId, RanFunction, ToRic, sm};
use crate::policy::{DryRun, Policy};
use crate::radio::{Capabilities, Frequency, NodeState, Outcome, Report, Time, Verdict};

pub(super) struct Node {
    function: RanFunction,
    capabilities: Capabilities,
    link: Link,
    /// Known only while the link is live.
    state: Option<NodeState>,
    /// Begins with the first state.
    sensing: Option<Sensing>,
    steering: Steering,
    /// Where the policy lets the cell go.
    channels: Vec<Frequency>,
    /// What the operator was last told.
    dry_run: Option<DryRun>,
    deadline: Time,
}

impl Node {
    pub fn new(
        cx: &mut Context,
        functions: &[RanFunction],
        csi_period: Option<Duration>,
    ) -> Result<Self, Fault> {
        let function = functions
            .iter()
            .find(|function| function.oid == sm::OID)
            .ok_or(Fault::NoServiceModel)?;
        let capabilities = sm::capabilities(function)
            .map_err(|error| Fault::BadServiceModel(error.to_string()))?;
        if capabilities.sensing_retune.is_none() {
            return Err(Fault::NoRadio);
        }
        let csi_period = csi_period.filter(|_| capabilities.csi);
        let link = Link::open(
            cx,
            function.id,
            sm::Subscription {
                state_period: STATE_PERIOD,
                sensing: true,
                csi_period,
            },
        );
        Ok(Self {
            function: function.clone(),
            capabilities,
            deadline: link.deadline(),
            link,
            state: None,
            sensing: None,
            steering: Steering::default(),
            channels: Vec::new(),
            dry_run: None,
        })
    }

    pub fn function(&self) -> &RanFunction {
        &self.function
    }

    pub fn deadline(&self) -> Time {
        self.deadline
    }

    pub fn is_handing_over(&self) -> bool {
        self.steering.is_handing_over()
    }

    /// Gives up the subscription, before the node is dropped.
    pub fn release(&mut self, cx: &mut Context) {
        self.link.delete(cx);
    }

    /// Works out what the policy in force means for this node, and says so.
    pub fn on_policy(&mut self, cx: &mut Context) {
        let (policy, node) = (cx.policy, &self.capabilities);
        self.channels = policy.channels(node);
        let dry_run = policy.dry_run(node);
        if std::mem::replace(&mut self.dry_run, dry_run) != dry_run {
            cx.tell(Notice::Mode(dry_run));
        }
        for &channel in &node.channels {
            if let Some(restriction) = policy.bars(channel) {
                cx.tell(Notice::Barred(channel, restriction));
            }
        }
        let listed = policy.not_offered(node);
        if !listed.is_empty() {
            cx.tell(Notice::NotOffered {
                listed,
                offered: node.channels.clone(),
            });
        }
        self.advance(cx);
    }

    pub fn on_reset(&mut self, cx: &mut Context) {
        self.link.subscribe(cx);
        self.advance(cx);
    }

    pub fn status(&self, id: &NodeId, now: Time, policy: &Policy) -> NodeStatus {
        NodeStatus {
            id: id.clone(),
            state: self.state.clone(),
            channels: self
                .sensing
                .iter()
                .flat_map(|sensing| sensing.evidence(now))
                .collect(),
            dry_run: policy.dry_run(&self.capabilities),
            decision: self
                .steering
                .decision()
                .map(|(made, decision)| (now - *made, decision.clone())),
            lost_reports: self.link.lost(),
        }
    }

    pub fn on_message(&mut self, cx: &mut Context, message: ToRic) {
        let report = self.link.receive(cx, message);
        self.deadline = self.deadline.min(self.link.deadline());
        // Chunks, captures and CSI come by the thousand, and change no plan by themselves.
        match (report, &mut self.sensing) {
            (Some(Report::Csi(csi)), _) => return cx.act(Action::Learn(cx.id.clone(), csi)),
            (Some(Report::Capture(capture)), Some(sensing)) => {
                return sensing.on_capture(cx, capture);
            }
            (Some(Report::State(state)), _) => self.on_state(cx, state),
            (Some(Report::Dwell(summary)), Some(sensing)) => sensing.on_summary(cx.now, summary),
            (Some(Report::Outcome(id, outcome)), Some(sensing)) => {
                self.steering.on_outcome(id, &outcome);
                let (Outcome::Refused(why) | Outcome::Failed(why)) = &outcome else {
                    return;
                };
                sensing.on_failure(cx, id, why);
            }
            (None, _) | (_, None) => return,
        }
        self.advance(cx);
    }

    pub fn on_verdict(&mut self, cx: &mut Context, ticket: &Ticket, verdict: Verdict) {
        if let Some(sensing) = &mut self.sensing {
            sensing.on_verdict(cx.now, ticket, verdict);
            self.advance(cx);
        }
    }

    /// Does whatever is due, and works out when something next will be.
    pub fn advance(&mut self, cx: &mut Context) {
        self.link.advance(cx);
        self.deadline = self.link.deadline();
        self.state.take_if(|_| !self.link.is_live());
        let (Some(state), Some(sensing)) = (&self.state, &mut self.sensing) else {
            return;
        };
        let Some(serving) = state.serving() else {
            return;
        };

        sensing.watch(cx.now, serving.settings.channel, &self.channels);
        sensing.announce(cx);

        let steer = self.steering.advance(
            cx,
            &mut View {
                node: &self.capabilities,
                state,
                serving,
                sensing,
            },
        );
        for control in [steer, sensing.advance(cx, state)].into_iter().flatten() {
            self.link.send(cx, control);
        }
        let deadlines = [self.steering.deadline(), sensing.deadline(cx.now)];
        self.deadline = deadlines
            .into_iter()
            .flatten()
            .fold(self.deadline, Time::min);
    }

    fn on_state(&mut self, cx: &mut Context, state: NodeState) {
        let had_a_cell = self
            .state
            .as_ref()
            .is_none_or(|former| former.serving().is_some());
        match (
            state.serving(),
            &mut self.sensing,
            self.capabilities.sensing_retune,
        ) {
            (None, ..) if had_a_cell => cx.tell(Fault::NoServingCell),
            (_, Some(sensing), _) => sensing.on_state(&state),
            (Some(serving), None, Some(retune)) => {
                self.sensing = Some(Sensing::new(retune, serving.settings.channel));
                cx.tell(Notice::Joined {
                    serving: serving.settings,
                    ues: serving.ues,
                });
                self.on_policy(cx);
            }
            _ => {}
        }
        self.state = Some(state);
    }
}

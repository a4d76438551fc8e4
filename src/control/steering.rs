//! Asks the policy for a plan and carries it out, one confirmed control at a time. This is the
//! paper's Algorithm 1, with what can go wrong.

use std::collections::BTreeMap;
use std::time::Duration;

use super::backoff::Backoff;
use super::order::{Order, Progress};
use super::sensing::Sensing;
use super::{Context, Decision, Fault, Handover, Notice, ladder};
use crate::policy::{Candidate, Plan, Reason, Situation};
use crate::radio::{
    Capabilities, Cell, CellId, Command, Control, ControlId, Frequency, NodeState, Outcome,
    Settings, Time,
};

/// A channel that turns bad this soon after we came may be bad because we came: our own cell
/// misheard, say. Going back to it is put off, or the cell would bounce for ever.
const BOUNCE: Duration = Duration::from_secs(2);

/// The node, as steering sees it during one event.
pub(super) struct View<'a> {
    pub node: &'a Capabilities,
    pub state: &'a NodeState,
    pub serving: &'a Cell,
    pub sensing: &'a mut Sensing,
}

/// A handover under way.
#[derive(Clone, Copy, Debug)]
struct Move {
    ordered: Time,
    from: Frequency,
    cell: CellId,
    to: Settings,
    /// Past the point where it can be called off.
    committed: bool,
}

/// What an order is a step of.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Task {
    Plan,
    Tidy,
}

pub(super) struct Steering {
    moving: Option<Move>,
    order: Option<(Task, Order)>,
    decision: Option<Decision>,
    /// The serving channel, and when the cell came to it if we saw that.
    home: Option<(Frequency, Option<Time>)>,
    /// We have begun a handover and not yet tidied up after it, which even a dry run must do.
    untidy: bool,
    plan_pause: Backoff,
    tidy_pause: Backoff,
    avoided: BTreeMap<Frequency, Backoff>,
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            moving: None,
            order: None,
            decision: None,
            home: None,
            untidy: false,
            plan_pause: Backoff::seconds(1, 30),
            tidy_pause: Backoff::seconds(1, 30),
            avoided: BTreeMap::new(),
        }
    }
}

impl Steering {
    pub fn decision(&self) -> Option<&Decision> {
        self.decision.as_ref()
    }

    pub fn is_handing_over(&self) -> bool {
        self.untidy
    }

    pub fn deadline(&self) -> Option<Time> {
        self.order.as_ref().map(|(_, order)| order.deadline())
    }

    pub fn on_outcome(&mut self, id: ControlId, outcome: &Outcome) {
        if let Some((_, order)) = &mut self.order {
            order.on_outcome(id, outcome);
        }
    }

    /// The control to send now, if there is one.
    pub fn advance(&mut self, cx: &mut Context, view: &mut View) -> Option<Control> {
        let channel = view.serving.settings.channel;
        if self.home.is_none_or(|(home, _)| home != channel) {
            self.home = Some((channel, self.home.map(|_| cx.now)));
        }
        self.review_move(cx, view);

        if let Some((task, order)) = &mut self.order {
            let (task, control) = (*task, order.control);
            match order.progress(cx.now, view.state) {
                Progress::Waiting => return None,
                Progress::SendAgain => return Some(control),
                Progress::Done => self.succeeded(cx, task, control.command),
                Progress::Failed(why) => self.failed(cx, view, task, control.command, why),
            }
            self.order = None;
        }

        let (task, command) = self.next_step(cx, view)?;
        let control = Control {
            id: cx.control_id(),
            command,
        };
        self.order = Some((task, Order::new(cx.now, control)));
        Some(control)
    }

    fn next_step(&mut self, cx: &mut Context, view: &mut View) -> Option<(Task, Command)> {
        let step = self.continue_move(cx, view);
        if self.moving.is_some() {
            return Some((Task::Plan, step?));
        }

        let dry_run = cx.policy.dry_run(view.node).is_some();
        let tidy = ladder::tidy(view.node, view.state, view.serving);
        self.untidy &= tidy.is_some();
        if tidy.is_some() && (self.untidy || !dry_run) && self.tidy_pause.is_over(cx.now) {
            return Some((Task::Tidy, tidy?));
        }

        if !self.plan_pause.is_over(cx.now) {
            return None;
        }
        let plan = self.decide(cx, view, dry_run);
        let step = if dry_run {
            None
        } else if plan.settings.channel == view.serving.settings.channel {
            ladder::adjust(view.state, view.serving.id, plan.settings)
        } else {
            self.begin_move(cx, view, plan)
        };
        Some((Task::Plan, step?))
    }

    /// Runs the policy over the reachable channels, and records its answer if that is new.
    fn decide(&mut self, cx: &mut Context, view: &View, dry_run: bool) -> Plan {
        let usable = |channel| {
            ladder::cell_for(view.node, view.state, channel).is_some()
                && self
                    .avoided
                    .get(&channel)
                    .is_none_or(|pause| pause.is_over(cx.now))
        };
        let (plan, candidates) = self.plan(cx, view, usable);
        if self
            .decision
            .as_ref()
            .is_none_or(|last| (last.plan, last.dry_run) != (plan, dry_run))
        {
            let decision = Decision {
                from: view.serving.settings,
                plan,
                candidates,
                dry_run,
            };
            cx.tell(Notice::Decided(self.decision.insert(decision).clone()));
        }
        plan
    }

    fn plan(
        &self,
        cx: &Context,
        view: &View,
        usable: impl Fn(Frequency) -> bool,
    ) -> (Plan, Vec<Candidate>) {
        let (mut serving, mut candidates) = (None, Vec::new());
        for (channel, evidence) in view.sensing.evidence(cx.now) {
            if channel == view.serving.settings.channel {
                serving = evidence;
            } else if let Some(evidence) = evidence.filter(|_| usable(channel)) {
                candidates.push(Candidate { channel, evidence });
            }
        }
        let plan = cx.policy.plan(&Situation {
            now: cx.now,
            node: view.node,
            current: view.serving.settings,
            arrived: self.arrived(),
            serving,
            candidates: &candidates,
            surveying: view.sensing.is_surveying(cx.now),
        });
        (plan, candidates)
    }

    fn arrived(&self) -> Option<Time> {
        self.home?.1
    }

    fn begin_move(&mut self, cx: &mut Context, view: &mut View, plan: Plan) -> Option<Command> {
        let (from, to) = (view.serving.settings.channel, plan.settings);
        let cell = ladder::cell_for(view.node, view.state, to.channel)?;
        if matches!(plan.reason, Reason::Interfered { .. })
            && self.arrived().is_some_and(|at| cx.now - at < BOUNCE)
        {
            let avoid = self.avoid(cx.now, from);
            cx.tell(Notice::Bounced(from, avoid));
        }
        self.moving = Some(Move {
            ordered: cx.now,
            from,
            cell,
            to,
            committed: false,
        });
        self.untidy = true;
        view.sensing.take_last_look(to.channel);
        self.continue_move(cx, view)
    }

    /// Calls a move off if the policy, on what has been heard since, would no longer order it.
    fn review_move(&mut self, cx: &mut Context, view: &View) {
        let Some(planned) = self.moving.filter(|planned| !planned.committed) else {
            return;
        };
        let (plan, _) = self.plan(cx, view, |channel| channel == planned.to.channel);
        if plan.settings != planned.to || cx.policy.dry_run(view.node).is_some() {
            (self.moving, self.decision) = (None, None);
            cx.tell(Notice::CalledOff(planned.to.channel));
        }
    }

    /// The move's next step. Without one, it is either waiting for the last look or over.
    fn continue_move(&mut self, cx: &mut Context, view: &View) -> Option<Command> {
        let moving = self.moving.as_mut()?;
        if !moving.committed {
            let step = ladder::prepare(view.node, view.state, moving.cell, moving.to);
            if step.is_some() || view.sensing.is_taking_last_look(cx.now) {
                return step;
            }
            moving.committed = true;
        }
        let step = ladder::commit(view.state, moving.cell);
        if step.is_none() {
            self.plan_pause.forgive();
            self.finish_move(cx, view);
        }
        step
    }

    fn finish_move(&mut self, cx: &mut Context, view: &View) {
        if let Some(Move { ordered, from, .. }) = self.moving.take() {
            let Cell {
                settings: to, ues, ..
            } = *view.serving;
            cx.tell(Notice::HandedOver(Handover {
                ordered,
                took: cx.now - ordered,
                from,
                to,
                ues,
            }));
        }
    }

    fn succeeded(&mut self, cx: &mut Context, task: Task, command: Command) {
        if task == Task::Tidy {
            self.tidy_pause.forgive();
            if let Command::Handover(_) = command {
                cx.tell(Notice::Regrouped);
            }
        }
    }

    fn failed(&mut self, cx: &mut Context, view: &View, task: Task, command: Command, why: String) {
        if command == Command::Handover(view.serving.id) {
            // Some UEs are across, so there is no going back: tidying fetches the others.
            self.finish_move(cx, view);
            self.tidy_pause.strike(cx.now);
            let behind = view
                .state
                .cells
                .iter()
                .filter(|cell| cell.id != view.serving.id);
            cx.tell(Fault::Stranded {
                ues: behind.fold(0, |ues, cell| cell.ues.saturating_add(ues)),
                why,
            });
            return;
        }
        let retry = match task {
            Task::Plan => self.plan_pause.strike(cx.now),
            Task::Tidy => self.tidy_pause.strike(cx.now),
        };
        match self.moving.take() {
            Some(Move { to, .. }) => {
                self.decision = None;
                let avoid = self.avoid(cx.now, to.channel);
                cx.tell(Fault::RolledBack {
                    to: to.channel,
                    command,
                    why,
                    avoid,
                });
            }
            None => cx.tell(Fault::Control {
                command,
                why,
                retry,
            }),
        }
    }

    fn avoid(&mut self, now: Time, channel: Frequency) -> Duration {
        self.avoided
            .entry(channel)
            .or_insert_with(|| Backoff::seconds(4, 600))
            .strike(now)
    }
}

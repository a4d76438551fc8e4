//! Carries out the policy's plan, one confirmed control at a time. This is the paper's
//! Algorithm 1, with what can go wrong.

use super::backoff::Backoff;
use super::decider::Decider;
use super::order::{Order, Progress};
use super::sensing::Sensing;
use super::{Context, Decision, Fault, Handover, Notice, ladder};
use crate::policy::Plan;
use crate::radio::{
    Capabilities, Cell, CellId, Command, Control, ControlId, Frequency, NodeState, Outcome,
    Settings, Time,
};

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
    decider: Decider,
    /// We have begun a handover and not yet tidied up after it, which even a dry run must do.
    untidy: bool,
    plan_pause: Backoff,
    tidy_pause: Backoff,
}

impl Default for Steering {
    fn default() -> Self {
        Self {
            moving: None,
            order: None,
            decider: Decider::default(),
            untidy: false,
            plan_pause: Backoff::seconds(1, 30),
            tidy_pause: Backoff::seconds(1, 30),
        }
    }
}

impl Steering {
    pub fn decision(&self) -> Option<&(Time, Decision)> {
        self.decider.latest()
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
        self.decider.follow(cx.now, view.serving.settings.channel);
        let unwanted = |planned: &mut Move| {
            !planned.committed && !self.decider.stands_by(cx, view, planned.to)
        };
        if let Some(Move { to, .. }) = self.moving.take_if(unwanted) {
            self.decider.retract();
            cx.tell(Notice::CalledOff(to.channel));
        }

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
        let plan = self.decider.decide(cx, view, dry_run);
        let step = if dry_run {
            None
        } else if plan.settings.channel == view.serving.settings.channel {
            ladder::adjust(view.state, view.serving.id, plan.settings)
        } else {
            self.begin_move(cx, view, plan)
        };
        Some((Task::Plan, step?))
    }

    fn begin_move(&mut self, cx: &mut Context, view: &mut View, plan: Plan) -> Option<Command> {
        let (from, to) = (view.serving.settings.channel, plan.settings);
        let cell = ladder::cell_for(view.node, view.state, to.channel)?;
        self.decider.leave(cx, from, plan.reason);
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
                behind: view.state.stranded(),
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
            cx.tell(Fault::Stranded {
                ues: view.state.stranded(),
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
                self.decider.retract();
                let avoid = self.decider.avoid(cx.now, to.channel);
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
}

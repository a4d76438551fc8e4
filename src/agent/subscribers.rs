//! The subscriptions of one association, and the reports that each is owed.

use tracing::warn;

use super::{Backend, FUNCTION_ID, send};
use crate::e2::{
    Cause, DeleteFailure, DeleteResponse, NodeEnd, Route, SubscriptionFailure, SubscriptionRequest,
    SubscriptionResponse, ToRic, sm,
};
use crate::radio::{Capabilities, NodeState, Report, Time};

/// A RIC merges like subscriptions, so a node needs only a few.
const MAX_SUBSCRIPTIONS: usize = 8;

#[derive(Default)]
pub(super) struct Subscribers {
    all: Vec<Subscriber>,
    chunker: sm::Chunker,
    reported: NodeState,
}

struct Subscriber {
    route: Route,
    wants: sm::Subscription,
    state_due: Time,
    csi_due: Option<Time>,
}

impl Subscribers {
    pub fn add(&mut self, now: Time, request: &SubscriptionRequest, node: &Capabilities) -> ToRic {
        let route = request.route;
        let fail = |cause| ToRic::SubscriptionFailed(SubscriptionFailure { route, cause });
        if route.function != FUNCTION_ID {
            return fail(Cause::FUNCTION_ID_INVALID);
        }
        let mut wants = match sm::Subscription::read(request) {
            Ok(wants) => wants,
            Err(error) => {
                warn!("A subscription could not be read: {error}.");
                return fail(Cause::EVENT_TRIGGER_NOT_SUPPORTED);
            }
        };
        self.all.retain(|subscriber| subscriber.route != route);
        if self.all.len() == MAX_SUBSCRIPTIONS {
            return fail(Cause::RESOURCE_LIMIT);
        }

        wants.sensing &= node.sensing_retune.is_some();
        wants.csi_period = wants.csi_period.filter(|_| node.csi);
        let served = |&action: &u8| match action {
            sm::SENSING_ACTION => wants.sensing,
            sm::CSI_ACTION => wants.csi_period.is_some(),
            _ => action == sm::STATE_ACTION,
        };
        let (admitted, refused): (Vec<_>, Vec<_>) = request
            .actions
            .iter()
            .map(|action| action.id)
            .partition(served);
        let refused = refused
            .into_iter()
            .map(|action| (action, Cause::ACTION_NOT_SUPPORTED))
            .collect();
        self.all.push(Subscriber {
            route,
            state_due: now,
            csi_due: wants.csi_period.map(|_| now),
            wants,
        });
        ToRic::Subscribed(SubscriptionResponse {
            route,
            admitted,
            refused,
        })
    }

    pub fn remove(&mut self, route: Route) -> ToRic {
        match self
            .all
            .extract_if(.., |subscriber| subscriber.route == route)
            .next()
        {
            Some(_) => ToRic::Deleted(DeleteResponse { route }),
            None => ToRic::DeleteFailed(DeleteFailure {
                route,
                cause: Cause::REQUEST_ID_UNKNOWN,
            }),
        }
    }

    pub fn deadline(&self) -> Option<Time> {
        self.all
            .iter()
            .flat_map(|subscriber| [Some(subscriber.state_due), subscriber.csi_due])
            .flatten()
            .min()
    }

    /// Sends the state if it has changed or is due, and the CSI that is due.
    pub fn report_due(&mut self, now: Time, backend: &mut impl Backend, end: &mut NodeEnd) {
        let state = backend.state();
        let changed = state != self.reported;
        for subscriber in &mut self.all {
            if changed || now >= subscriber.state_due {
                subscriber.state_due = now + subscriber.wants.state_period;
                indicate(
                    &mut self.chunker,
                    subscriber.route,
                    &Report::State(state.clone()),
                    end,
                );
            }
            if subscriber.csi_due.is_some_and(|due| now >= due) {
                subscriber.csi_due = subscriber.wants.csi_period.map(|period| now + period);
                for csi in backend.csi(now) {
                    indicate(&mut self.chunker, subscriber.route, &Report::Csi(csi), end);
                }
            }
        }
        self.reported = state;
    }

    /// Sends a report to those who asked for its kind.
    pub fn report(&mut self, report: &Report, end: &mut NodeEnd) {
        let sensed = matches!(report, Report::Capture(_) | Report::Dwell(_));
        for subscriber in self
            .all
            .iter()
            .filter(|subscriber| subscriber.wants.sensing || !sensed)
        {
            indicate(&mut self.chunker, subscriber.route, report, end);
        }
    }
}

fn indicate(chunker: &mut sm::Chunker, route: Route, report: &Report, end: &mut NodeEnd) {
    match chunker.split(route, report) {
        Ok(chunks) => chunks
            .into_iter()
            .for_each(|chunk| send(end, ToRic::Indication(chunk))),
        Err(error) => warn!("A report could not be encoded: {error}."),
    }
}

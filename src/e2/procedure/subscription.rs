//! RIC Subscription: a RIC asks a node's function for reports.
//!
//! ```text
//! node                                               RIC
//!  │◄─────────── RIC SUBSCRIPTION REQUEST ───────────│
//!  │────────── RIC SUBSCRIPTION RESPONSE ───────────►│
//!  │───────── or RIC SUBSCRIPTION FAILURE ──────────►│
//! ```
//!
//! Start and end times have no place in the request below, so one that has them is refused.

use bytes::Bytes;

use super::{Message, Route, ToNode, ToRic, cause};
use crate::e2::ap::asn::{self, Criticality, RICactionType};
use crate::e2::ap::ie::{self, RefusedAction};
use crate::e2::ap::{Cause, Class, EncodeError, Incoming, Layout, Outgoing, Procedure};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 8,
    criticality: Criticality::reject,
    request: Layout {
        name: "RICsubscriptionRequest",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::SUBSCRIPTION.mandatory(),
        ],
    },
    success: Some(Layout {
        name: "RICsubscriptionResponse",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::ACTIONS_ADMITTED.mandatory(),
            ie::ACTIONS_REFUSED.optional(),
        ],
    }),
    failure: Some(Layout {
        name: "RICsubscriptionFailure",
        ies: &[
            ie::REQUEST_ID.mandatory(),
            ie::FUNCTION_ID.mandatory(),
            ie::CAUSE.critical().mandatory(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// A request for actions to be run whenever a trigger fires.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubscriptionRequest {
    /// Names the subscription from now on.
    pub route: Route,
    /// The service model's event trigger.
    pub trigger: Bytes,
    /// One to sixteen actions.
    pub actions: Vec<Action>,
}

/// One thing that a subscription asks for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Action {
    /// Names it in the response and in indications.
    pub id: u8,
    /// Which RIC service it is.
    pub kind: ActionKind,
    /// The service model's definition.
    pub definition: Option<Bytes>,
}

/// The RIC services that can be subscribed to.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum ActionKind {
    /// Tell the RIC, and carry on.
    Report,
    /// Tell the RIC, and wait for its control.
    Insert,
    /// Follow a rule.
    Policy,
}

/// At least one action was admitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubscriptionResponse {
    /// The subscription.
    pub route: Route,
    /// The ids of the actions that now run.
    pub admitted: Vec<u8>,
    /// The ids of the others, each with the reason.
    pub refused: Vec<(u8, Cause)>,
}

/// No action was admitted.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SubscriptionFailure {
    /// As in the request.
    pub route: Route,
    /// Why not.
    pub cause: Cause,
}

impl SubscriptionRequest {
    pub(super) fn write(self) -> Result<Outgoing, EncodeError> {
        let actions = ie::ACTION.fields(self.actions.into_iter().map(Action::into_item))?;
        let details = asn::RICsubscriptionDetails::new(self.trigger.into(), actions.into());
        let message = self.route.write(&PROCEDURE, Class::Request);
        Ok(message.with(ie::SUBSCRIPTION, &details))
    }
}

impl Action {
    fn into_item(self) -> asn::RICactionToBeSetupItem {
        let kind = match self.kind {
            ActionKind::Report => RICactionType::report,
            ActionKind::Insert => RICactionType::insert,
            ActionKind::Policy => RICactionType::policy,
        };
        let definition = self.definition.map(Bytes::into);
        asn::RICactionToBeSetupItem::new(asn::RICactionID(self.id), kind, definition, None, None)
    }

    fn from_item(item: asn::RICactionToBeSetupItem) -> Self {
        Self {
            id: item.ric_action_id.0,
            kind: match item.ric_action_type {
                RICactionType::report => ActionKind::Report,
                RICactionType::insert => ActionKind::Insert,
                RICactionType::policy => ActionKind::Policy,
            },
            definition: item.ric_action_definition.map(Bytes::from),
        }
    }
}

impl SubscriptionResponse {
    pub(super) fn write(self) -> Outgoing {
        let admitted = self.admitted.into_iter().map(asn::RICactionID);
        let admitted = admitted.map(asn::RICactionAdmittedItem::new);
        let refused = self
            .refused
            .into_iter()
            .map(|(id, cause)| RefusedAction(id, cause));
        self.route
            .write(&PROCEDURE, Class::Success)
            .list(ie::ACTIONS_ADMITTED, ie::ADMITTED_ACTION, admitted)
            .list(ie::ACTIONS_REFUSED, ie::REFUSED_ACTION, refused)
    }
}

impl SubscriptionFailure {
    pub(super) fn write(self) -> Outgoing {
        self.route
            .write(&PROCEDURE, Class::Failure)
            .with(ie::CAUSE, &self.cause)
    }
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    let route = Route::read(message)?;
    Some(match message.class {
        Class::Request => {
            let details = message.get(ie::SUBSCRIPTION)?;
            let actions = message.items(&details.ric_action_to_be_setup_list.0, ie::ACTION);
            Message::ToNode(ToNode::Subscribe(SubscriptionRequest {
                route,
                trigger: details.ric_event_trigger_definition.into(),
                actions: actions.into_iter().map(Action::from_item).collect(),
            }))
        }
        Class::Success => {
            let admitted = message.list(ie::ACTIONS_ADMITTED, ie::ADMITTED_ACTION);
            let refused = message.list(ie::ACTIONS_REFUSED, ie::REFUSED_ACTION);
            Message::ToRic(ToRic::Subscribed(SubscriptionResponse {
                route,
                admitted: admitted.iter().map(|item| item.ric_action_id.0).collect(),
                refused: refused.into_iter().map(|item| (item.0, item.1)).collect(),
            }))
        }
        Class::Failure => Message::ToRic(ToRic::SubscriptionFailed(SubscriptionFailure {
            route,
            cause: cause(message),
        })),
    })
}

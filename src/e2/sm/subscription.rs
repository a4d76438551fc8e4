//! What a RIC subscribes to.

use std::time::Duration;

use super::asn::{self, ActionDefinition, Content};
use super::{Error, payload, require};
use crate::e2::{Action, ActionKind, Route, SubscriptionRequest};

/// The action that reports the cells' state and the outcomes of controls.
pub const STATE_ACTION: u8 = 1;
/// The action that reports captures and dwell summaries.
pub const SENSING_ACTION: u8 = 2;
/// The action that reports uplink CSI.
pub const CSI_ACTION: u8 = 3;

/// The reports that a RIC wants. Periods travel as whole milliseconds, from 1 ms to an hour.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Subscription {
    /// The longest time between two reports of the state.
    pub state_period: Duration,
    /// Whether it wants what the sensing radio hears.
    pub sensing: bool,
    /// How often it wants each UE's CSI, if at all.
    pub csi_period: Option<Duration>,
}

impl Subscription {
    /// The request for it, with each period as near as can be asked for.
    pub fn request(&self, route: Route) -> SubscriptionRequest {
        let wrap = |content| payload::wrap(content).expect("periods are clamped to their range");
        let state = ActionDefinition::state(asn::StateAction::new());
        let sensing = self
            .sensing
            .then(|| ActionDefinition::sensing(asn::SensingAction::new()));
        let csi = self
            .csi_period
            .map(|period| ActionDefinition::csi(asn::CsiAction::new(period.into())));
        let action = |definition| Action {
            id: action_id(&definition),
            kind: ActionKind::Report,
            definition: Some(wrap(Content::actionDefinition(definition))),
        };
        let trigger = asn::EventTrigger::new(self.state_period.into());
        SubscriptionRequest {
            route,
            trigger: wrap(Content::eventTrigger(trigger)),
            actions: [Some(state), sensing, csi]
                .into_iter()
                .flatten()
                .map(action)
                .collect(),
        }
    }

    /// What a request asks for. Actions with other ids are passed over, for the node to refuse.
    pub fn read(request: &SubscriptionRequest) -> Result<Self, Error> {
        let Content::eventTrigger(trigger) = payload::open(&request.trigger)? else {
            return Err(Error::Expected("an event trigger"));
        };
        require(
            definition(request, STATE_ACTION)?.is_some(),
            "a subscription has action 1",
        )?;
        Ok(Self {
            state_period: trigger.state_period.into(),
            sensing: definition(request, SENSING_ACTION)?.is_some(),
            csi_period: match definition(request, CSI_ACTION)? {
                Some(ActionDefinition::csi(csi)) => Some(csi.period.into()),
                _ => None,
            },
        })
    }
}

fn action_id(definition: &ActionDefinition) -> u8 {
    match definition {
        ActionDefinition::state(_) => STATE_ACTION,
        ActionDefinition::sensing(_) => SENSING_ACTION,
        ActionDefinition::csi(_) => CSI_ACTION,
    }
}

fn definition(request: &SubscriptionRequest, id: u8) -> Result<Option<ActionDefinition>, Error> {
    let mut actions = request.actions.iter().filter(|action| action.id == id);
    let Some(action) = actions.next() else {
        return Ok(None);
    };
    require(actions.next().is_none(), "no action is listed twice")?;
    require(
        action.kind == ActionKind::Report,
        "every action is a report",
    )?;
    match action
        .definition
        .as_deref()
        .map(payload::open)
        .transpose()?
    {
        Some(Content::actionDefinition(definition)) if action_id(&definition) == id => {
            Ok(Some(definition))
        }
        _ => Err(Error::Expected(
            "the action definition that goes with the action's id",
        )),
    }
}

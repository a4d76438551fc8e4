//! E2 Node Configuration Update: a node's other interfaces have changed.
//!
//! ```text
//! node                                               RIC
//!  │───────── E2 NODE CONFIGURATION UPDATE ─────────►│
//!  │◄─── E2 NODE CONFIGURATION UPDATE ACKNOWLEDGE ───│
//!  │◄─── or E2 NODE CONFIGURATION UPDATE FAILURE ────│
//! ```
//!
//! We use nothing of what a node's components say, so we acknowledge each and keep none.

use rasn::types::{Ia5String, OctetString};

use super::{Message, answer};
use crate::e2::ap::asn::{self, Criticality};
use crate::e2::ap::{Class, Incoming, Layout, Outgoing, Procedure, ie};

/// The procedure and its messages.
pub static PROCEDURE: Procedure = Procedure {
    code: 10,
    criticality: Criticality::reject,
    request: Layout {
        name: "E2nodeConfigurationUpdate",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::NODE_ID.optional(),
            ie::COMPONENTS_ADDED.optional(),
            ie::COMPONENTS_UPDATED.optional(),
            ie::COMPONENTS_REMOVED.optional(),
            ie::ASSOCIATIONS_REMOVED.optional(),
        ],
    },
    success: Some(Layout {
        name: "E2nodeConfigurationUpdateAcknowledge",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::ADDITION_ACKS.optional(),
            ie::UPDATE_ACKS.optional(),
            ie::REMOVAL_ACKS.optional(),
        ],
    }),
    failure: Some(Layout {
        name: "E2nodeConfigurationUpdateFailure",
        ies: &[
            ie::TRANSACTION.mandatory(),
            ie::CAUSE.mandatory(),
            ie::TIME_TO_WAIT.optional(),
            ie::DIAGNOSTICS.optional(),
        ],
    }),
};

/// One of a node's interfaces, without its configuration: all that a removal has to name.
pub(super) type Component = asn::ComponentRemovalItem;

impl From<asn::ComponentConfigItem> for Component {
    fn from(item: asn::ComponentConfigItem) -> Self {
        Self::new(
            item.e2node_component_interface_type,
            item.e2node_component_id,
        )
    }
}

/// The components that have changed.
pub struct Request {
    added: Vec<Component>,
    updated: Vec<Component>,
    removed: Vec<Component>,
}

impl Request {
    /// Acknowledges every change.
    pub fn accept(&self) -> Outgoing {
        Outgoing::new(&PROCEDURE, Class::Success)
            .list(
                ie::ADDITION_ACKS,
                ie::ADDITION_ACK,
                acknowledge(&self.added),
            )
            .list(ie::UPDATE_ACKS, ie::UPDATE_ACK, acknowledge(&self.updated))
            .list(
                ie::REMOVAL_ACKS,
                ie::REMOVAL_ACK,
                acknowledge(&self.removed),
            )
    }
}

pub(super) fn acknowledge(components: &[Component]) -> impl Iterator<Item = asn::ComponentAckItem> {
    components.iter().map(|component| {
        asn::ComponentAckItem::new(
            component.e2node_component_interface_type,
            component.e2node_component_id.clone(),
            asn::ComponentAck::new(asn::UpdateOutcome::success, None),
        )
    })
}

/// E2 Setup must list a component. Our node sees none of the RAN's interfaces, so it is empty.
pub(super) fn own_component() -> asn::ComponentConfigItem {
    let name = Ia5String::try_from("charm").expect("the name is ASCII");
    asn::ComponentConfigItem::new(
        asn::ComponentInterface::s1,
        asn::ComponentID::e2nodeComponentInterfaceTypeS1(asn::ComponentS1::new(name)),
        asn::ComponentConfiguration::new(OctetString::default(), OctetString::default()),
    )
}

pub(super) fn read(message: &mut Incoming) -> Option<Message> {
    if message.class != Class::Request {
        return answer(message);
    }
    message.get(ie::TRANSACTION)?;
    let added = message.list(ie::COMPONENTS_ADDED, ie::ADDED_COMPONENT);
    let updated = message.list(ie::COMPONENTS_UPDATED, ie::UPDATED_COMPONENT);
    Some(Message::NodeConfiguration(Request {
        added: added.into_iter().map(Component::from).collect(),
        updated: updated.into_iter().map(Component::from).collect(),
        removed: message.list(ie::COMPONENTS_REMOVED, ie::REMOVED_COMPONENT),
    }))
}

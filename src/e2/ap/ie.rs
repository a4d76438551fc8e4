//! Every information element that we know: its id, its name, its type and its criticality.

use std::marker::PhantomData;

use rasn::types::OctetString;

use super::asn::{self, Criticality, Field};
pub use super::value::RefusedAction;
use super::{Cause, Value};

/// An information element whose value is a `T`.
pub struct Ie<T> {
    /// Its ProtocolIE-ID.
    pub id: u16,
    /// What a receiver that does not understand it is to do.
    pub criticality: Criticality,
    value: PhantomData<T>,
}

/// An IE's place in a message.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Its ProtocolIE-ID.
    pub id: u16,
    /// Its criticality in this message.
    pub criticality: Criticality,
    /// Whether the message is incomplete without it.
    pub mandatory: bool,
}

impl<T> Ie<T> {
    /// A place that must be filled.
    pub const fn mandatory(self) -> Slot {
        Slot {
            mandatory: true,
            ..self.optional()
        }
    }

    /// A place that may stay empty.
    pub const fn optional(self) -> Slot {
        Slot {
            id: self.id,
            criticality: self.criticality,
            mandatory: false,
        }
    }

    /// The same IE, in the few messages that give it the criticality "reject".
    pub const fn critical(mut self) -> Self {
        self.criticality = Criticality::reject;
        self
    }
}

/// Does something with an IE whose type is known only from its id.
pub trait Visitor {
    /// What comes of it.
    type Output;
    /// Called with the IE's type, and the way to the IEs that its value holds.
    fn visit<T: Value>(self, nested: fn(&mut T) -> &mut [Field]) -> Self::Output;
}

macro_rules! ies {
    ($($id:literal $constant:ident $name:literal $criticality:ident $type:ty $([$($path:tt)+])?;)*) => {
        $(
            #[doc = $name]
            pub const $constant: Ie<$type> = Ie {
                id: $id,
                criticality: Criticality::$criticality,
                value: PhantomData,
            };
        )*

        /// Shows `visitor` the IE with this id, if we know it.
        pub fn visit<V: Visitor>(id: u16, visitor: V) -> Option<V::Output> {
            $(
                if id == $constant.id {
                    return Some(visitor.visit::<$type>(ies!(@nested $($($path)+)?)));
                }
            )*
            None
        }

        /// The specification's name for the IE with this id, if we know it.
        pub fn name(id: u16) -> Option<&'static str> {
            match id {
                $($id => Some($name),)*
                _ => None,
            }
        }
    };
    (@nested) => { |_| &mut [] };
    (@nested $($path:tt)+) => { |value| &mut value.$($path)+ };
}

// In brackets: the field that holds further IEs.
ies! {
     1 CAUSE "Cause" ignore Cause;
     2 DIAGNOSTICS "CriticalityDiagnostics" ignore asn::CriticalityDiagnostics;
     3 NODE_ID "GlobalE2node-ID" reject asn::GlobalE2nodeID;
     4 RIC_ID "GlobalRIC-ID" reject asn::GlobalRICID;
     5 FUNCTION_ID "RANfunctionID" reject asn::RANfunctionID;
     6 FUNCTION_REVISION "RANfunctionID-Item" ignore asn::RANfunctionIDItem;
     7 FUNCTION_REJECTION "RANfunctionIEcause-Item" ignore asn::RANfunctionIDcauseItem;
     8 FUNCTION "RANfunction-Item" ignore asn::RANfunctionItem;
     9 FUNCTIONS_ACCEPTED "RANfunctionsAccepted" reject asn::FunctionList [0];
    10 FUNCTIONS_ADDED "RANfunctionsAdded" reject asn::FunctionList [0];
    11 FUNCTIONS_DELETED "RANfunctionsDeleted" reject asn::FunctionList [0];
    12 FUNCTIONS_MODIFIED "RANfunctionsModified" reject asn::FunctionList [0];
    13 FUNCTIONS_REJECTED "RANfunctionsRejected" reject asn::FunctionList [0];
    14 ADMITTED_ACTION "RICaction-Admitted-Item" ignore asn::RICactionAdmittedItem;
    15 ACTION_ID "RICactionID" reject asn::RICactionID;
    16 REFUSED_ACTION "RICaction-NotAdmitted-Item" ignore RefusedAction;
    17 ACTIONS_ADMITTED "RICactions-Admitted" reject asn::ActionList [0];
    18 ACTIONS_REFUSED "RICactions-NotAdmitted" reject asn::RefusedActionList [0];
    19 ACTION "RICaction-ToBeSetup-Item" ignore asn::RICactionToBeSetupItem;
    20 CALL "RICcallProcessID" reject OctetString;
    21 ACK_REQUEST "RICcontrolAckRequest" reject asn::RICcontrolAckRequest;
    22 CONTROL_HEADER "RICcontrolHeader" reject OctetString;
    23 CONTROL_MESSAGE "RICcontrolMessage" reject OctetString;
    25 INDICATION_HEADER "RICindicationHeader" reject OctetString;
    26 INDICATION_MESSAGE "RICindicationMessage" reject OctetString;
    27 INDICATION_NUMBER "RICindicationSN" reject asn::RICindicationSN;
    28 INDICATION_TYPE "RICindicationType" reject asn::RICindicationType;
    29 REQUEST_ID "RICrequestID" reject asn::RICrequestID;
    30 SUBSCRIPTION "RICsubscriptionDetails" reject asn::RICsubscriptionDetails
        [ric_action_to_be_setup_list.0];
    31 TIME_TO_WAIT "TimeToWait" ignore asn::TimeToWait;
    32 CONTROL_OUTCOME "RICcontrolOutcome" reject OctetString;
    33 COMPONENTS_UPDATED "E2nodeComponentConfigUpdate" reject asn::ComponentList [0];
    34 UPDATED_COMPONENT "E2nodeComponentConfigUpdate-Item" reject asn::ComponentConfigItem;
    35 UPDATE_ACKS "E2nodeComponentConfigUpdateAck" reject asn::ComponentList [0];
    36 UPDATE_ACK "E2nodeComponentConfigUpdateAck-Item" reject asn::ComponentAckItem;
    48 ADDRESS "TNLinformation" ignore asn::TNLinformation;
    49 TRANSACTION "TransactionID" reject asn::TransactionID;
    50 COMPONENTS_ADDED "E2nodeComponentConfigAddition" reject asn::ComponentList [0];
    51 ADDED_COMPONENT "E2nodeComponentConfigAddition-Item" reject asn::ComponentConfigItem;
    52 ADDITION_ACKS "E2nodeComponentConfigAdditionAck" reject asn::ComponentList [0];
    53 ADDITION_ACK "E2nodeComponentConfigAdditionAck-Item" reject asn::ComponentAckItem;
    54 COMPONENTS_REMOVED "E2nodeComponentConfigRemoval" reject asn::ComponentList [0];
    55 REMOVED_COMPONENT "E2nodeComponentConfigRemoval-Item" reject asn::ComponentRemovalItem;
    56 REMOVAL_ACKS "E2nodeComponentConfigRemovalAck" reject asn::ComponentList [0];
    57 REMOVAL_ACK "E2nodeComponentConfigRemovalAck-Item" reject asn::ComponentAckItem;
    58 ASSOCIATIONS_REMOVED "E2nodeTNLassociationRemoval" reject asn::AssociationList [0];
    59 REMOVED_ASSOCIATION "E2nodeTNLassociationRemoval-Item" reject asn::AssociationRemovalItem;
    60 SUBSCRIPTIONS_ENDED "RICsubscriptionToBeRemoved" ignore asn::SubscriptionList [0];
    61 ENDED_SUBSCRIPTION "RICsubscription-withCause-Item" ignore asn::RICsubscriptionWithCauseItem;
    62 START_TIME "RICsubscriptionStartTime" reject asn::RICsubscriptionTime;
    63 END_TIME "RICsubscriptionEndTime" reject asn::RICsubscriptionTime;
}

/// A list of single IEs.
pub trait List: Value + From<Vec<Field>> + Into<Vec<Field>> {}

macro_rules! lists {
    ($($list:ty),*) => {$(
        impl List for $list {}

        impl From<Vec<Field>> for $list {
            fn from(fields: Vec<Field>) -> Self {
                Self(fields)
            }
        }

        impl From<$list> for Vec<Field> {
            fn from(list: $list) -> Self {
                list.0
            }
        }
    )*};
}

lists!(
    asn::ActionList,
    asn::RefusedActionList,
    asn::FunctionList,
    asn::ComponentList
);

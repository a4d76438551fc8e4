//! The names of networks, RICs and nodes.

use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use rasn::types::{BitStr, BitString};
use serde::Deserialize;

use super::asn::{self, ENBID, ENBIDChoice, ENGNBID, GNBIDChoice, GlobalE2nodeID};

/// The width of a macro eNB's id, and of a RIC's.
const ID_BITS: usize = 20;

/// An identity that E2AP cannot carry.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum IdError {
    /// Not five or six digits.
    #[error("{0:?} is not a PLMN: expected the MCC and MNC as 5 or 6 digits, such as \"00101\"")]
    Plmn(String),
    /// Wider than 20 bits.
    #[error("{0} is too large for an eNB or RIC id: expected 0 to 1048575")]
    TooLarge(u32),
}

/// A mobile network: its country and network codes, packed as in TS 24.008, 10.5.1.3.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Deserialize)]
#[serde(try_from = "String")]
pub struct Plmn([u8; 3]);

impl Plmn {
    /// Stands in for the third digit of a two-digit MNC.
    const FILLER: u8 = 0xf;

    /// The MCC and the MNC.
    fn codes(self) -> (String, String) {
        let [[c1, c2], [c3, n3], [n1, n2]] = self.0.map(|octet| [octet & 0xf, octet >> 4]);
        let mut mnc = format!("{n1:x}{n2:x}{n3:x}");
        mnc.truncate(if n3 == Self::FILLER { 2 } else { 3 });
        (format!("{c1:x}{c2:x}{c3:x}"), mnc)
    }

    fn to_asn(self) -> asn::PLMNIdentity {
        asn::PLMNIdentity(self.0.into())
    }
}

impl FromStr for Plmn {
    type Err = IdError;

    fn from_str(text: &str) -> Result<Self, IdError> {
        let digit = |c: char| c.to_digit(10).map(|digit| digit as u8);
        let digits: Option<Vec<u8>> = text.trim().chars().map(digit).collect();
        let [c1, c2, c3, n1, n2, n3] = match digits.as_deref() {
            Some(&[c1, c2, c3, n1, n2]) => [c1, c2, c3, n1, n2, Self::FILLER],
            Some(&[c1, c2, c3, n1, n2, n3]) => [c1, c2, c3, n1, n2, n3],
            _ => return Err(IdError::Plmn(text.to_owned())),
        };
        Ok(Self([c2 << 4 | c1, n3 << 4 | c3, n2 << 4 | n1]))
    }
}

impl TryFrom<String> for Plmn {
    type Error = IdError;

    fn try_from(text: String) -> Result<Self, IdError> {
        text.parse()
    }
}

impl fmt::Display for Plmn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (mcc, mnc) = self.codes();
        write!(f, "{mcc}{mnc}")
    }
}

impl fmt::Debug for Plmn {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

/// How a RIC names itself to its nodes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct RicId {
    /// Its network.
    pub plmn: Plmn,
    /// Its number there. E2AP carries the low 20 bits.
    pub id: u32,
}

impl RicId {
    pub(in crate::e2) fn to_asn(self) -> asn::GlobalRICID {
        asn::GlobalRICID::new(self.plmn.to_asn(), low_bits(self.id))
    }
}

/// How a node names itself. The DUs and CUs of one base station are different nodes.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct NodeId(pub(in crate::e2) Arc<GlobalE2nodeID>);

impl NodeId {
    /// A macro eNB, whose id has 20 bits.
    pub fn enb(plmn: Plmn, id: u32) -> Result<Self, IdError> {
        if id >> ID_BITS != 0 {
            return Err(IdError::TooLarge(id));
        }
        let enb = asn::GlobalENBID::new(plmn.to_asn(), ENBID::macro_eNB_ID(low_bits(id)));
        let node = GlobalE2nodeID::eNB(asn::GlobalE2nodeENBID::new(enb));
        Ok(Self(Arc::new(node)))
    }
}

/// As the O-RAN SC RIC names nodes: `gnb_001_001_0000019b`, then `_du0` or `_cuup0` for a part.
impl fmt::Display for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (kind, plmn, bits, cu_up, du) = match &*self.0 {
            GlobalE2nodeID::gNB(node) => {
                let id = &node.global_g_nb_id;
                let GNBIDChoice::gnb_ID(bits) = &id.gnb_id;
                (
                    "gnb",
                    &id.plmn_id,
                    bits,
                    &node.g_nb_cu_up_id,
                    &node.g_nb_du_id,
                )
            }
            GlobalE2nodeID::en_gNB(node) => {
                let id = &node.global_en_g_nb_id;
                let ENGNBID::gNB_ID(bits) = &id.g_nb_id;
                let (cu_up, du) = (&node.en_g_nb_cu_up_id, &node.en_g_nb_du_id);
                ("en_gnb", &id.p_lmn_identity, bits, cu_up, du)
            }
            GlobalE2nodeID::ng_eNB(node) => {
                let id = &node.global_ng_e_nb_id;
                let (ENBIDChoice::enb_ID_macro(bits)
                | ENBIDChoice::enb_ID_shortmacro(bits)
                | ENBIDChoice::enb_ID_longmacro(bits)) = &id.enb_id;
                ("ng_enb", &id.plmn_id, bits, &None, &node.ng_enb_du_id)
            }
            GlobalE2nodeID::eNB(node) => {
                let id = &node.global_e_nb_id;
                let (ENBID::macro_eNB_ID(bits)
                | ENBID::home_eNB_ID(bits)
                | ENBID::short_Macro_eNB_ID(bits)
                | ENBID::long_Macro_eNB_ID(bits)) = &id.e_nb_id;
                ("enb", &id.p_lmn_identity, bits, &None, &None)
            }
        };
        let (mcc, mnc) = Plmn(*plmn.0).codes();
        let mut name = format!("{kind}_{mcc}_{mnc:0>3}_{:08x}", number(bits));
        for (part, id) in [("cuup", cu_up), ("du", du)] {
            if let Some(asn::UnitID(id)) = id {
                name += &format!("_{part}{id}");
            }
        }
        f.pad(&name)
    }
}

impl fmt::Debug for NodeId {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

fn low_bits(id: u32) -> BitString {
    (0..ID_BITS).rev().map(|bit| id >> bit & 1 == 1).collect()
}

fn number(bits: &BitStr) -> u32 {
    bits.iter().fold(0, |n, bit| n << 1 | u32::from(*bit))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_plmn_is_packed_in_swapped_digits() {
        for (text, octets) in [
            ("00101", [0x00, 0xf1, 0x10]),
            ("310410", [0x13, 0x00, 0x14]),
        ] {
            assert_eq!(text.parse(), Ok(Plmn(octets)));
            assert_eq!(Plmn(octets).to_string(), text);
        }
        for text in ["", "0010", "0010100", "001f1", "٠٠١٠١"] {
            assert_eq!(text.parse::<Plmn>(), Err(IdError::Plmn(text.into())));
        }
    }

    #[test]
    fn an_enb_id_has_twenty_bits() -> Result<(), IdError> {
        let plmn = "00101".parse()?;
        assert_eq!(NodeId::enb(plmn, 411)?.to_string(), "enb_001_001_0000019b");
        assert_eq!(NodeId::enb(plmn, 1 << 20), Err(IdError::TooLarge(1 << 20)));
        Ok(())
    }
}

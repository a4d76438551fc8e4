//! The options of Linux's SCTP sockets that no safe crate sets (RFC 6458, section 8.1).

#![allow(unsafe_code)]

use std::io;
use std::os::fd::AsRawFd;

use socket2::Socket;

/// E2AP's payload protocol identifier.
const PPID: u32 = 70;

/// `struct sctp_rtoinfo`, in milliseconds.
#[repr(C)]
struct Retransmission {
    association: i32,
    initial: u32,
    max: u32,
    min: u32,
}

/// `struct sctp_paddrparams`, in which a zero leaves a setting as it is.
#[repr(C, packed)]
struct Path {
    association: i32,
    address: [u8; 128],
    heartbeat_ms: u32,
    max_retransmissions: u16,
    mtu: u32,
    sack_delay: u32,
    flags: u32,
    flow_label_dscp_and_padding: [u8; 6],
}

const SPP_HB_ENABLE: u32 = 1;

/// Sets what every association on `socket` starts with.
pub fn set(socket: &Socket) -> io::Result<()> {
    option(socket, libc::SCTP_NODELAY, &1_i32)?;

    let send = libc::sctp_sndinfo {
        snd_sid: 0,
        snd_flags: 0,
        // The kernel puts this on the wire as it is.
        snd_ppid: PPID.to_be(),
        snd_context: 0,
        snd_assoc_id: 0,
    };
    option(socket, libc::SCTP_DEFAULT_SNDINFO, &send)?;

    // With the defaults, a peer that has vanished goes unnoticed for many minutes.
    let retransmission = Retransmission {
        association: 0,
        initial: 1000,
        max: 1000,
        min: 300,
    };
    option(socket, libc::SCTP_RTOINFO, &retransmission)?;
    let path = Path {
        association: 0,
        address: [0; 128],
        heartbeat_ms: 1000,
        max_retransmissions: 0,
        mtu: 0,
        sack_delay: 0,
        flags: SPP_HB_ENABLE,
        flow_label_dscp_and_padding: [0; 6],
    };
    option(socket, libc::SCTP_PEER_ADDR_PARAMS, &path)
}

fn option<T>(socket: &Socket, name: i32, value: &T) -> io::Result<()> {
    let (fd, length) = (socket.as_raw_fd(), size_of::<T>() as libc::socklen_t);
    let value = std::ptr::from_ref(value).cast();
    // SAFETY: the descriptor is open, and the kernel only reads `length` bytes of a live `T`.
    match unsafe { libc::setsockopt(fd, libc::IPPROTO_SCTP, name, value, length) } {
        0 => Ok(()),
        _ => Err(io::Error::last_os_error()),
    }
}

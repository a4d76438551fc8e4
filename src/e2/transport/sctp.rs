//! PDUs over the kernel's SCTP, one to a message.
//!
//! A one-to-one socket (RFC 6458, section 4) binds, accepts and connects exactly as TCP does, so
//! it lives in tokio's TCP types. Only reading differs: a message ends at a flag.

use std::io::{self, IoSliceMut};
use std::net::SocketAddr;
use std::sync::Arc;

use bytes::{Bytes, BytesMut};
use rustix::net::{RecvAncillaryBuffer, RecvFlags, ReturnFlags};
use socket2::{Domain, Protocol, SockRef, Socket, Type};
use tokio::io::Interest;
use tokio::net::{TcpSocket, TcpStream};

use super::{Error, MAX_RECEIVED};

const IPPROTO_SCTP: i32 = 132;

/// Asked of the kernel for each direction: its default stalls on a burst of captures.
const SOCKET_BUFFER: usize = 4 << 20;

/// Holds any usual PDU. A longer one is read in pieces.
const READ_BUFFER: usize = 16 << 10;

/// A socket for `address`. What it accepts inherits its options.
pub fn socket(address: SocketAddr) -> Result<TcpSocket, Error> {
    let protocol = Some(Protocol::from(IPPROTO_SCTP));
    let socket =
        Socket::new(Domain::for_address(address), Type::STREAM, protocol).map_err(|error| {
            match error.raw_os_error() {
                Some(libc::EPROTONOSUPPORT | libc::ESOCKTNOSUPPORT) => Error::NoSctp,
                _ => Error::Io(error),
            }
        })?;
    socket.set_nonblocking(true)?;
    socket.set_send_buffer_size(SOCKET_BUFFER)?;
    socket.set_recv_buffer_size(SOCKET_BUFFER)?;
    #[cfg(target_os = "linux")]
    super::sctp_options::set(&socket)?;
    Ok(TcpSocket::from_std_stream(socket.into()))
}

pub fn split(socket: TcpStream) -> (Reader, Writer) {
    let socket = Arc::new(socket);
    let reader = Reader {
        socket: Arc::clone(&socket),
        piece: vec![0; READ_BUFFER].into(),
        message: BytesMut::new(),
    };
    (reader, Writer(socket))
}

/// Takes messages of any stream and payload protocol: peers use 0, 70, 71 and 72.
pub struct Reader {
    socket: Arc<TcpStream>,
    piece: Box<[u8]>,
    /// The start of a message, kept here so that a cancelled `recv` loses nothing.
    message: BytesMut,
}

impl Reader {
    pub async fn recv(&mut self) -> Result<Option<Bytes>, Error> {
        loop {
            let read = || {
                let piece = &mut [IoSliceMut::new(&mut self.piece)];
                let control = &mut RecvAncillaryBuffer::default();
                Ok(rustix::net::recvmsg(
                    &self.socket,
                    piece,
                    control,
                    RecvFlags::empty(),
                )?)
            };
            let read = self.socket.async_io(Interest::READABLE, read).await?;
            if read.bytes == 0 {
                return Ok(None);
            }
            if self.message.len() + read.bytes > MAX_RECEIVED {
                return Err(Error::TooLarge);
            }
            self.message.extend_from_slice(&self.piece[..read.bytes]);
            if read.flags.contains(ReturnFlags::EOR) {
                return Ok(Some(self.message.split().freeze()));
            }
        }
    }
}

pub struct Writer(Arc<TcpStream>);

impl Writer {
    pub async fn send(&self, pdus: impl IntoIterator<Item = Bytes>) -> io::Result<()> {
        for pdu in pdus {
            // The kernel takes a message whole or not at all.
            let send = || SockRef::from(&self.0).send(&pdu);
            self.0.async_io(Interest::WRITABLE, send).await?;
        }
        Ok(())
    }
}

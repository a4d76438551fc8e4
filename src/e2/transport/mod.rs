//! Carries PDUs: over kernel SCTP, the standard, or over TCP where a kernel has no SCTP.

mod endpoint;
mod sctp;
#[cfg(target_os = "linux")]
mod sctp_options;
mod tcp;

use std::io;
use std::net::SocketAddr;
use std::time::Duration;

use bytes::Bytes;
use tokio::net::{TcpListener, TcpSocket, TcpStream};
use tokio::time::timeout;

pub use endpoint::{Endpoint, EndpointError};

/// The most bytes in a PDU that we take. The largest of any peer that we know has 9,100.
pub const MAX_RECEIVED: usize = 1 << 20;

/// How long [`connect`] waits for each of a host's addresses.
const CONNECT_TIMEOUT: Duration = Duration::from_secs(5);

/// Every node may connect at once when a RIC comes back.
const BACKLOG: u32 = 1024;

/// A connection that cannot be made, or is no longer of use.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// SCTP was asked for, and is not there.
    #[error(
        "this kernel has no SCTP: load it with `sudo modprobe sctp` (on the host, if this is a \
         container), or use a tcp:// endpoint at both ends if the node is `charm agent`"
    )]
    NoSctp,
    /// The host has no address.
    #[error("cannot resolve {0}: {1}")]
    Resolve(Endpoint, io::Error),
    /// The address cannot be listened on.
    #[error("cannot listen on {0}: {1}")]
    Listen(Endpoint, io::Error),
    /// Nobody answered there.
    #[error("cannot connect to {0}: {1}")]
    Connect(Endpoint, io::Error),
    /// The peer sent more than [`MAX_RECEIVED`] bytes at once.
    #[error("the peer sent a PDU of more than {MAX_RECEIVED} bytes: does it speak E2?")]
    TooLarge,
    /// The connection broke.
    #[error(transparent)]
    Io(#[from] io::Error),
}

/// Waits for nodes.
#[derive(Debug)]
pub struct Listener {
    socket: TcpListener,
    local: Endpoint,
}

impl Listener {
    /// Listens on `endpoint`. With port 0, the kernel picks one.
    pub async fn bind(endpoint: &Endpoint) -> Result<Self, Error> {
        let address = endpoint.resolve().await?;
        let failed = |error| Error::Listen(endpoint.clone(), error);
        let socket = socket(endpoint, address)?;
        socket.set_reuseaddr(true)?;
        socket.bind(address).map_err(failed)?;
        let socket = socket.listen(BACKLOG).map_err(failed)?;
        let local = endpoint.at(socket.local_addr()?);
        Ok(Self { socket, local })
    }

    /// Where it really listens.
    pub fn local(&self) -> Endpoint {
        self.local.clone()
    }

    /// The next connection, and where it comes from. Cancel-safe, and of use after an error.
    pub async fn accept(&self) -> Result<(Connection, SocketAddr), Error> {
        let (stream, peer) = self.socket.accept().await?;
        Ok((Connection::new(&self.local, stream)?, peer))
    }
}

/// Connects to the first of the endpoint's addresses that answers within 5 s.
pub async fn connect(endpoint: &Endpoint) -> Result<Connection, Error> {
    let mut failure = io::Error::from(io::ErrorKind::AddrNotAvailable);
    for address in endpoint.addresses().await? {
        let attempt = match socket(endpoint, address) {
            // This host may lack IPv6, and the next address be IPv4.
            Err(Error::Io(error)) => Ok(Err(error)),
            socket => timeout(CONNECT_TIMEOUT, socket?.connect(address)).await,
        };
        failure = match attempt {
            Ok(Ok(stream)) => return Ok(Connection::new(endpoint, stream)?),
            Ok(Err(error)) => error,
            Err(_) => io::ErrorKind::TimedOut.into(),
        };
    }
    Err(Error::Connect(endpoint.clone(), failure))
}

fn socket(endpoint: &Endpoint, address: SocketAddr) -> Result<TcpSocket, Error> {
    match address {
        _ if endpoint.is_sctp() => sctp::socket(address),
        SocketAddr::V4(_) => Ok(TcpSocket::new_v4()?),
        SocketAddr::V6(_) => Ok(TcpSocket::new_v6()?),
    }
}

/// One thing or another, as the transport is.
enum Either<T, S> {
    Tcp(T),
    Sctp(S),
}

/// An open connection. To hang up, drop both of its halves.
pub struct Connection(Reader, Writer);

impl Connection {
    fn new(endpoint: &Endpoint, stream: TcpStream) -> io::Result<Self> {
        Ok(if endpoint.is_sctp() {
            let (reader, writer) = sctp::split(stream);
            Self(Reader(Either::Sctp(reader)), Writer(Either::Sctp(writer)))
        } else {
            let (reader, writer) = tcp::split(stream)?;
            Self(Reader(Either::Tcp(reader)), Writer(Either::Tcp(writer)))
        })
    }

    /// The two directions, which may go to different tasks.
    pub fn split(self) -> (Reader, Writer) {
        (self.0, self.1)
    }
}

/// The receiving half of a connection.
pub struct Reader(Either<tcp::Reader, sctp::Reader>);

impl Reader {
    /// The next PDU, of at most [`MAX_RECEIVED`] bytes, or none if the peer has hung up.
    /// Cancel-safe. After an error, hang up.
    pub async fn recv(&mut self) -> Result<Option<Bytes>, Error> {
        match &mut self.0 {
            Either::Tcp(reader) => tcp::recv(reader).await,
            Either::Sctp(reader) => reader.recv().await,
        }
    }
}

/// The sending half of a connection.
pub struct Writer(Either<tcp::Writer, sctp::Writer>);

impl Writer {
    /// Hands `pdus` to the kernel, waiting for as long as the peer is behind. If this is
    /// cancelled, the rest of them may be lost, but no PDU is torn.
    pub async fn send(&mut self, pdus: impl IntoIterator<Item = Bytes>) -> Result<(), Error> {
        match &mut self.0 {
            Either::Tcp(writer) => tcp::send(writer, pdus).await?,
            Either::Sctp(writer) => writer.send(pdus).await?,
        }
        Ok(())
    }
}

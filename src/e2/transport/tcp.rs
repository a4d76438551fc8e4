//! PDUs over TCP, each after its length as 4 big-endian bytes.

use std::io;
use std::time::Duration;

use bytes::Bytes;
use futures_util::{SinkExt, StreamExt};
use socket2::{SockRef, TcpKeepalive};
use tokio::net::TcpStream;
use tokio::net::tcp::{OwnedReadHalf, OwnedWriteHalf};
use tokio_util::codec::{FramedRead, FramedWrite, LengthDelimitedCodec, LengthDelimitedCodecError};

use super::{Error, MAX_RECEIVED};

/// A whole capture passes in one system call.
const BUFFER: usize = 96 << 10;

/// An idle connection is probed after this long, and again at this interval.
const PROBE: Duration = Duration::from_secs(5);

/// A peer that has acknowledged nothing for this long is gone.
#[cfg(target_os = "linux")]
const PATIENCE: Duration = Duration::from_secs(20);

pub type Reader = FramedRead<OwnedReadHalf, LengthDelimitedCodec>;
pub type Writer = FramedWrite<OwnedWriteHalf, LengthDelimitedCodec>;

pub fn split(stream: TcpStream) -> io::Result<(Reader, Writer)> {
    stream.set_nodelay(true)?;
    let socket = SockRef::from(&stream);
    socket.set_tcp_keepalive(&TcpKeepalive::new().with_time(PROBE).with_interval(PROBE))?;
    #[cfg(target_os = "linux")]
    socket.set_tcp_user_timeout(Some(PATIENCE))?;

    let codec = LengthDelimitedCodec::builder()
        .max_frame_length(MAX_RECEIVED)
        .new_codec();
    let (reader, writer) = stream.into_split();
    let mut writer = FramedWrite::new(writer, codec.clone());
    writer.set_backpressure_boundary(BUFFER);
    Ok((FramedRead::with_capacity(reader, codec, BUFFER), writer))
}

pub async fn recv(reader: &mut Reader) -> Result<Option<Bytes>, Error> {
    match reader.next().await.transpose() {
        Ok(frame) => Ok(frame.map(Bytes::from)),
        Err(error) => Err(match error.downcast::<LengthDelimitedCodecError>() {
            Ok(_) => Error::TooLarge,
            Err(other) => Error::Io(other),
        }),
    }
}

pub async fn send(writer: &mut Writer, pdus: impl IntoIterator<Item = Bytes>) -> io::Result<()> {
    for pdu in pdus {
        writer.feed(pdu).await?;
    }
    SinkExt::<Bytes>::flush(writer).await
}

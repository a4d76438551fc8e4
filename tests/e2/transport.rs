//! Both transports, over the loopback interface.

use std::time::Duration;

use bytes::Bytes;
use charm::e2::transport::{Endpoint, Error, Listener, MAX_RECEIVED, Reader, Writer, connect};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::TcpStream;
use tokio::time::timeout;

async fn listen(scheme: &str) -> Result<Listener, Error> {
    Listener::bind(&format!("{scheme}://127.0.0.1:0").parse().unwrap()).await
}

async fn accept(listener: &Listener) -> (Reader, Writer) {
    listener.accept().await.unwrap().0.split()
}

/// Echoes more than the socket buffers hold, in PDUs of many sizes, and then hangs up.
async fn carries_pdus_whole_and_in_order(scheme: &str) {
    let usual = [1, 8000, 127, 8000, 9100].into_iter().cycle().take(2000);
    let sizes = [16_384, 16_385, 100_000].into_iter().chain(usual);
    let pdu = |(number, size)| (0..size).map(|at: usize| (at + number) as u8).collect();
    let pdus: Vec<Bytes> = sizes.enumerate().map(pdu).collect();

    let listener = listen(scheme).await.unwrap();
    let endpoint = listener.local();
    let (mut reader, mut writer) = connect(&endpoint).await.unwrap().split();
    let echo = tokio::spawn(async move {
        let (mut reader, mut writer) = accept(&listener).await;
        while let Some(pdu) = reader.recv().await.unwrap() {
            writer.send([pdu]).await.unwrap();
        }
    });
    let receive = async {
        for pdu in &pdus {
            assert!(reader.recv().await.unwrap().unwrap() == pdu);
        }
    };
    tokio::join!(writer.send(pdus.clone()), receive).0.unwrap();
    drop((reader, writer));
    echo.await.unwrap();

    assert!(matches!(connect(&endpoint).await, Err(Error::Connect(..))));
}

#[tokio::test]
async fn tcp_carries_pdus_whole_and_in_order() {
    carries_pdus_whole_and_in_order("tcp").await;
}

#[tokio::test]
#[ignore = "needs a kernel with SCTP"]
async fn kernel_sctp_carries_pdus_whole_and_in_order() {
    carries_pdus_whole_and_in_order("sctp").await;
}

#[tokio::test]
#[ignore = "needs a kernel with SCTP, and Python"]
async fn kernel_sctp_sends_ppid_70_and_takes_any() {
    let listener = listen("sctp").await.unwrap();
    let port = listener.local().resolve().await.unwrap().port();
    let peer =
        tokio::task::spawn_blocking(move || crate::python::ask("sctp_peer.py", &port.into()));
    let (mut reader, mut writer) = accept(&listener).await;
    for ppid in [0, 70, 71, 72] {
        let pdu = reader.recv().await.unwrap().unwrap();
        assert_eq!(pdu, [ppid][..]);
        writer.send([pdu]).await.unwrap();
    }
    assert_eq!(peer.await.unwrap(), serde_json::json!([70, 70, 70, 70]));
}

#[tokio::test]
async fn sctp_works_or_the_error_says_what_to_do() {
    match listen("sctp").await {
        Ok(listener) => assert!(listener.local().is_sctp()),
        Err(error) => assert!(error.to_string().contains("modprobe sctp"), "{error}"),
    }
}

#[tokio::test]
async fn a_port_in_use_is_named() {
    let listener = listen("tcp").await.unwrap();
    let endpoint: Endpoint = listener.local();
    let error = Listener::bind(&endpoint).await.unwrap_err().to_string();
    assert!(
        error.starts_with(&format!("cannot listen on {endpoint}")),
        "{error}"
    );
}

async fn raw_peer() -> (TcpStream, Reader, Writer) {
    let listener = listen("tcp").await.unwrap();
    let peer = TcpStream::connect(listener.local().resolve().await.unwrap())
        .await
        .unwrap();
    let (reader, writer) = accept(&listener).await;
    (peer, reader, writer)
}

#[tokio::test]
async fn tcp_frames_by_length_and_a_cancelled_receive_loses_nothing() {
    let (mut peer, mut reader, mut writer) = raw_peer().await;
    writer
        .send([Bytes::from("ab"), Bytes::from("c")])
        .await
        .unwrap();
    let mut framed = [0; 11];
    peer.read_exact(&mut framed).await.unwrap();
    assert_eq!(&framed, b"\0\0\0\x02ab\0\0\0\x01c");

    peer.write_all(b"\0\0\0\x04ha").await.unwrap();
    assert!(
        timeout(Duration::from_millis(20), reader.recv())
            .await
            .is_err()
    );
    peer.write_all(b"lf\0\0\0\x04cu").await.unwrap();
    assert_eq!(reader.recv().await.unwrap().unwrap(), "half");
    drop(peer);
    assert!(matches!(reader.recv().await, Err(Error::Io(_))));
}

#[tokio::test]
async fn an_oversized_pdu_is_refused_from_its_length_alone() {
    let (mut peer, mut reader, _writer) = raw_peer().await;
    peer.write_u32(MAX_RECEIVED as u32 + 1).await.unwrap();
    assert!(matches!(reader.recv().await, Err(Error::TooLarge)));
}

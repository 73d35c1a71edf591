use std::fs;
use std::io::{BufRead, BufReader};
use std::net::{Shutdown, SocketAddr, TcpStream};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::net::{UnixListener, UnixStream};
use std::path::Path;

use rustix::process::Signal;
use serde_json::{Value, json};
use tempfile::{TempDir, tempdir};

use crate::client::{Client, Process, wait_until};
use crate::document::{Document, assert_works, each};
use crate::{LLVM, MLIR, hard_proofs, support};

struct Daemon {
    process: Process,
    address: String,
}

impl Daemon {
    fn start(flag: &str, place: &str) -> Self {
        let mut process = Process::foldlens(&["serve", flag, place]);
        let line =
            BufReader::new(process.0.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: line.strip_prefix("listening on ").unwrap().to_owned() }
    }

    fn on_socket() -> (TempDir, Self) {
        let folder = tempdir().unwrap();
        let daemon = Self::start("--socket", folder.path().join("socket").to_str().unwrap());
        (folder, daemon)
    }

    fn connect(&self) -> (Client, UnixStream) {
        let stream = UnixStream::connect(&self.address).unwrap();
        let client = Client::over(stream.try_clone().unwrap(), stream.try_clone().unwrap());
        (client.initialized(json!({"capabilities": {}})), stream)
    }
}

fn assert_refused(flag: &str, place: &str, cause: &str) {
    let output = support::run(&["serve", flag, place], "");
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(2));
    assert!(message.contains(place) && message.contains(cause), "{message}");
}

#[test]
fn the_socket_is_its_owners_alone_and_goes_with_the_daemon() {
    for signal in [Signal::TERM, Signal::INT] {
        let (_folder, mut daemon) = Daemon::on_socket();
        assert_eq!(fs::metadata(&daemon.address).unwrap().permissions().mode() & 0o777, 0o600);
        let (mut client, _) = daemon.connect();
        Document::open(&mut client, "hard.ll", &hard_proofs(300));
        daemon.process.signal(signal);
        assert_eq!(daemon.process.wait().code(), Some(0));
        client.wait_for_hangup();
        assert!(!Path::new(&daemon.address).exists());
    }
}

#[test]
fn a_stale_socket_is_replaced_and_a_live_one_refused() {
    let (_folder, mut killed) = Daemon::on_socket();
    killed.process.signal(Signal::KILL);
    killed.process.wait();
    assert!(Path::new(&killed.address).exists());
    let daemon = Daemon::start("--socket", &killed.address);
    assert_refused("--socket", &daemon.address, "another server is running there");
    assert_works(&mut daemon.connect().0);
}

#[test]
fn what_is_no_socket_is_never_removed() {
    let folder = tempdir().unwrap();
    let [file, link, stale] = ["file", "link", "stale"].map(|name| folder.path().join(name));
    fs::write(&file, "precious").unwrap();
    drop(UnixListener::bind(&stale).unwrap());
    symlink(&stale, &link).unwrap();
    for path in [&file, &link, folder.path()] {
        assert_refused("--socket", path.to_str().unwrap(), "is not a socket");
    }
    assert_eq!(fs::read_to_string(&file).unwrap(), "precious");
    assert_eq!(fs::read_link(&link).unwrap(), stale);
}

#[test]
fn what_has_taken_the_sockets_name_stays() {
    let (_folder, mut daemon) = Daemon::on_socket();
    fs::remove_file(&daemon.address).unwrap();
    fs::write(&daemon.address, "precious").unwrap();
    daemon.process.signal(Signal::TERM);
    daemon.process.wait();
    assert_eq!(fs::read_to_string(&daemon.address).unwrap(), "precious");
}

#[test]
fn the_port_is_on_loopback_and_a_busy_one_is_refused() {
    let daemon = Daemon::start("--port", "0");
    let address: SocketAddr = daemon.address.parse().unwrap();
    assert!(address.ip().is_loopback());
    assert_refused("--port", &address.port().to_string(), "in use");
    let stream = TcpStream::connect(address).unwrap();
    let client = Client::over(stream.try_clone().unwrap(), stream);
    assert_works(&mut client.initialized(json!({"capabilities": {}})));
}

#[test]
fn clients_share_the_table_and_nothing_else() {
    let (_folder, daemon) = Daemon::on_socket();
    let [mut one, mut other] = [(); 2].map(|()| daemon.connect().0);
    let document = Document::open(&mut one, "a.mlir", MLIR);
    document.pushed(&mut one, &["map-simplifies"]);

    assert_eq!(document.ask(&mut other, "hover", "affine_map"), Value::Null);
    assert_eq!(other.request("workspace/symbol", json!({"query": ""})), json!([]));
    let status = other.status();
    assert!(status["documents"] == 0 && status["interned"] != 0, "{status}");
    assert!(other.unclaimed.is_empty());

    other.configure(json!({"severity": {"map-simplifies": "off"}}));
    let namesake = Document::open(&mut other, "a.mlir", "}");
    assert_eq!(each(&namesake.pulled(&mut other), "/code"), json!(["syntax"]));
    assert_eq!(each(&document.pulled(&mut one), "/code"), json!(["map-simplifies"]));
}

/// Checks that a client which does `leave` harms no other, and that all it held is freed.
fn assert_freed(leave: impl FnOnce(&mut Client, &UnixStream)) {
    let (_folder, daemon) = Daemon::on_socket();
    let (mut staying, _) = daemon.connect();
    let idle = staying.status();
    let (mut leaving, stream) = daemon.connect();
    Document::open(&mut leaving, "a.ll", LLVM).pulled(&mut leaving);
    Document::open(&mut leaving, "hard.ll", &hard_proofs(300));
    assert_ne!(staying.status()["interned"], idle["interned"]);
    leave(&mut leaving, &stream);
    wait_until("its documents are freed", || staying.status() == idle);
    assert_works(&mut staying);
}

#[test]
fn a_client_that_exits_ends_only_itself() {
    assert_freed(|client, _| {
        client.send(json!({"method": "exit"}));
        client.wait_for_hangup();
    });
}

#[test]
fn a_client_that_dies_within_a_message_is_freed() {
    assert_freed(|client, stream| {
        client.send_bytes(b"Content-Length: 1000\r\n\r\n{");
        stream.shutdown(Shutdown::Both).unwrap();
    });
}

#[test]
fn a_client_that_asks_and_never_reads_is_dropped() {
    assert_freed(|client, _| {
        // The error repeats the method's name.
        let request = json!({"jsonrpc": "2.0", "id": 0, "method": "x".repeat(1 << 20)}).to_string();
        (0..150).for_each(|_| client.send_body(request.as_bytes()));
    });
}

#[test]
fn a_client_that_pauses_holds_up_nobody_and_then_catches_up() {
    let (_folder, daemon) = Daemon::on_socket();
    let [mut pausing, mut other] = [(); 2].map(|()| daemon.connect().0);
    let mut document = Document::open(&mut pausing, "a.ll", LLVM);
    // More than the socket holds.
    (0..4).for_each(|_| drop(pausing.begin(&"x".repeat(1 << 20), Value::Null)));
    document.replace(&mut pausing, ", 8", ", 7");
    assert_works(&mut other);
    document.replace(&mut pausing, "ult", "ugt");
    document.pushed(&mut pausing, &["compare-always-false", "compare-simplifies"]);
}

//! Starts `charm` as a user would, and reads its log.

use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::mpsc::{Receiver, channel};
use std::time::{Duration, Instant};

use serde_json::Value;

/// Far longer than anything takes, so that a hang fails and a slow machine does not.
const PATIENCE: Duration = Duration::from_secs(120);

/// The binary, in an environment without settings.
pub fn charm() -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_charm"));
    command.env_clear();
    command
}

/// A process that logs JSON, and is killed when dropped.
pub struct Process {
    child: Child,
    log: Receiver<String>,
}

impl Process {
    pub fn start(command: &mut Command) -> Self {
        let mut child = command
            .args(["--log-format", "json"])
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let (lines, log) = channel();
        let stderr = BufReader::new(child.stderr.take().unwrap());
        std::thread::spawn(move || {
            stderr
                .lines()
                .map_while(Result::ok)
                .try_for_each(|line| lines.send(line))
        });
        Self { child, log }
    }

    /// The next log entry whose message has `words` in it.
    pub fn expect(&self, words: &str) -> Value {
        let deadline = Instant::now() + PATIENCE;
        loop {
            let line = self
                .log
                .recv_timeout(deadline.saturating_duration_since(Instant::now()));
            let line = line.unwrap_or_else(|error| panic!("no log entry with {words:?}: {error}"));
            println!("{line}");
            let entry: Value = serde_json::from_str(&line).unwrap();
            if entry["message"].as_str().unwrap().contains(words) {
                return entry;
            }
        }
    }

    pub fn terminate(&mut self) -> ExitStatus {
        assert!(
            Command::new("sh")
                .args(["-c", &format!("kill {}", self.child.id())])
                .status()
                .unwrap()
                .success()
        );
        self.child.wait().unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        self.child.kill().unwrap();
        self.child.wait().unwrap();
    }
}

/// A running `charm run`, on ports of its own.
pub struct Xapp {
    pub process: Process,
    pub e2: String,
    pub http: String,
}

impl Xapp {
    pub fn start(store: &Path, arguments: &[&str]) -> Self {
        let mut command = charm();
        command
            .arg("run")
            .args(arguments)
            .env("CHARM_STORE__PATH", store)
            .env("CHARM_E2__LISTEN", "tcp://127.0.0.1:0");
        command
            .env("CHARM_HTTP__LISTEN", "127.0.0.1:0")
            .env("CHARM_GRPC__LISTEN", "127.0.0.1:0");
        let process = Process::start(&mut command);
        let ready = process.expect("charm is ready");
        let field = |name: &str| ready[name].as_str().unwrap().to_owned();
        Self {
            e2: field("e2"),
            http: field("http"),
            process,
        }
    }

    /// Starts an agent that plays `scenario` and connects to this xApp.
    pub fn agent(&self, folder: &Path, scenario: &str) -> Process {
        let path = folder.join("scenario.toml");
        std::fs::write(&path, scenario).unwrap();
        Process::start(
            charm()
                .args(["agent", "--connect", &self.e2, "--scenario"])
                .arg(path),
        )
    }

    pub fn request(&self, method: &str, path: &str, body: &str) -> (u16, String) {
        let mut response =
            self.request_with(method, path, ("Content-Type", "application/json"), body);
        (
            response.status().as_u16(),
            response.body_mut().read_to_string().unwrap(),
        )
    }

    pub fn request_with(
        &self,
        method: &str,
        path: &str,
        header: (&str, &str),
        body: &str,
    ) -> ureq::http::Response<ureq::Body> {
        let client = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .proxy(None)
            .allow_non_standard_methods(true);
        let request = ureq::http::Request::builder()
            .method(method)
            .uri(format!("http://{}{path}", self.http));
        client
            .build()
            .new_agent()
            .run(request.header(header.0, header.1).body(body).unwrap())
            .unwrap()
    }
}

//! A1-P v2 and the other HTTP routes, against a running xApp.

use serde_json::{Value, json};

use crate::process::Xapp;

const TYPE: &str = "/A1-P/v2/policytypes/20100";
const POLICY: &str = "/A1-P/v2/policytypes/20100/policies/p%201";

fn get(xapp: &Xapp, path: &str) -> Value {
    serde_json::from_str(&xapp.request("GET", path, "").1).unwrap()
}

#[test]
fn a_policy_is_kept_as_it_was_put_through_a_kill() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(folder.path(), &[]);
    assert_eq!(
        get(&xapp, "/A1-P/v2/policytypes"),
        json!(["20100", "20101"])
    );
    assert_eq!(
        get(&xapp, TYPE)["policySchema"]["required"],
        json!(["ranking"])
    );
    assert_eq!(get(&xapp, &format!("{TYPE}/policies")), json!([]));

    let created = xapp.request_with(
        "PUT",
        POLICY,
        ("Accept", "*/*"),
        r#"{"ranking": ["clear"]}"#,
    );
    assert!(created.status() == 201 && created.headers()["location"] == POLICY);
    let typed =
        "{\r\n \"ranking\": [\"Clear\", \"Wi-Fi\"], \"allowed_channels_mhz\": [5180.0, 5200] }";
    assert_eq!(
        xapp.request("PUT", POLICY, &format!("\u{feff}{typed}")).0,
        200
    );

    drop(xapp);
    let xapp = Xapp::start(folder.path(), &[]);
    assert_eq!(xapp.request("GET", POLICY, ""), (200, typed.into()));
    assert_eq!(get(&xapp, &format!("{TYPE}/policies")), json!(["p 1"]));
    assert_eq!(
        get(&xapp, &format!("{POLICY}/status")),
        json!({"enforceStatus": "ENFORCED"})
    );
    assert!(
        xapp.request("GET", "/", "")
            .1
            .contains("ranking clear, wifi; channels [5180 MHz, 5200 MHz]")
    );
    assert_eq!(
        [0; 2].map(|_| xapp.request("DELETE", POLICY, "").0),
        [204, 404]
    );
}

#[test]
fn a_bad_policy_is_refused_with_its_cause_and_changes_nothing() {
    let folder = tempfile::tempdir().unwrap();
    let xapp = Xapp::start(folder.path(), &[]);
    let good = r#"{"ranking": ["lte"]}"#;
    xapp.request("PUT", POLICY, good);
    let cases = [
        ("", "not a JSON object"),
        (r#"[["clear"]]"#, "not a JSON object"),
        (&"{\"a\":".repeat(1000), "recursion limit"),
        ("{}", "ranking is missing"),
        (r#"{"ranking": []}"#, "at least one class"),
        (
            r#"{"ranking": ["clear", "wfi"]}"#,
            "ranking[1]: expected one of clear, lte, nr, wifi, unknown",
        ),
        (
            r#"{"ranking": ["clear"], "dryrun": true}"#,
            "unknown field `dryrun`",
        ),
        (r#"{"ranking": ["clear"], "min_stay_s": -1}"#, "min_stay_s"),
        (
            r#"{"ranking": ["clear"], "allowed_channels_mhz": [5180000000]}"#,
            "not a frequency in MHz",
        ),
        (
            r#"{"ranking": ["clear"], "allowed_channels_mhz": [5260]}"#,
            "DFS",
        ),
    ];
    for (body, cause) in cases {
        let mut response = xapp.request_with("PUT", POLICY, ("Accept", "*/*"), body);
        assert!(
            response.status() == 400
                && response.headers()["content-type"] == "application/problem+json",
            "{body}"
        );
        let problem: Value = response.body_mut().read_json().unwrap();
        assert!(
            problem["detail"].as_str().unwrap().contains(cause),
            "{problem}"
        );
    }
    assert_eq!(
        xapp.request("PUT", "/A1-P/v2/policytypes/1/policies/p", good)
            .0,
        404
    );
    assert_eq!(xapp.request("GET", POLICY, ""), (200, good.into()));
}

#[test]
fn a_token_guards_a1_and_the_status_page_but_not_health() {
    let folder = tempfile::tempdir().unwrap();
    let token_file = folder.path().join("token");
    std::fs::write(&token_file, "0123456789abcdef\r\n").unwrap();
    let xapp = Xapp::start(
        folder.path(),
        &[
            "--set",
            &format!("http.token_file={}", token_file.display()),
        ],
    );
    let status = |path, credentials| {
        xapp.request_with("GET", path, ("Authorization", credentials), "")
            .status()
            .as_u16()
    };
    for path in ["/", TYPE] {
        let offered = [
            "",
            "Bearer 0123456789abcde",
            "Basic 0123456789abcdef",
            "Bearer 0123456789abcdef",
        ];
        assert_eq!(
            offered.map(|credentials| status(path, credentials)),
            [401, 401, 401, 200]
        );
    }
    assert_eq!(
        ["/ric/v1/health/alive", "/ric/v1/health/ready", "/metrics"].map(|path| status(path, "")),
        [200; 3]
    );
}

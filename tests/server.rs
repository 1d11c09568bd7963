//! `beamtune serve`, over real HTTP. Every answer is checked against the OpenAPI file.
#![cfg(all(feature = "cli", feature = "server"))]

mod common;

use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::{Child, Stdio};
use std::sync::LazyLock;

use common::Folder;
use serde_json::{Value, json};

static API: LazyLock<Value> =
    LazyLock::new(|| serde_yaml::from_str(include_str!("../src/server/openapi.yaml")).unwrap());

const JSON: &str = "Content-Type: application/json";
const SENTENCE: &str = "Er isst einen Apfel.";

/// Whether a value fits a schema, in the part of JSON Schema that the OpenAPI file uses.
fn fits(value: &Value, schema: &Value) -> bool {
    if let Some(reference) = schema["$ref"].as_str() {
        return fits(value, API.pointer(&reference[1..]).unwrap());
    }
    let list = |key: &str| schema[key].as_array().cloned().unwrap_or_default();
    let has_type = |name: &Value| match name.as_str().unwrap() {
        "object" => value.is_object(),
        "array" => value.is_array(),
        "string" => value.is_string(),
        "integer" => value.is_i64(),
        "number" => value.is_number(),
        "boolean" => value.is_boolean(),
        _ => value.is_null(),
    };
    let type_fits = match &schema["type"] {
        Value::Null => true,
        Value::Array(names) => names.iter().any(has_type),
        name => has_type(name),
    };
    let schema_of = |key| schema["properties"].get(key).unwrap_or(&schema["additionalProperties"]);
    type_fits
        && (schema["enum"].is_null() || list("enum").contains(value))
        && (schema["oneOf"].is_null() || list("oneOf").iter().any(|choice| fits(value, choice)))
        && list("required").iter().all(|key| value.get(key.as_str().unwrap()).is_some())
        && value.as_array().into_iter().flatten().all(|item| fits(item, &schema["items"]))
        && value.as_object().into_iter().flatten().all(|(key, field)| fits(field, schema_of(key)))
}

struct Server {
    process: Child,
    address: String,
}

struct Reply {
    status: u16,
    body: Value,
}

impl Reply {
    #[track_caller]
    fn ok(self) -> Value {
        assert_eq!(self.status, 200, "{}", self.body);
        self.body
    }

    #[track_caller]
    fn is_refused(&self, status: u16, cause: &str) {
        assert_eq!(self.status, status, "{}", self.body);
        assert!(self.body["error"].as_str().unwrap().contains(cause), "{}", self.body);
    }
}

impl Server {
    fn start(folder: &Folder, arguments: &str) -> Self {
        let mut command = folder.command(&format!("serve --port 0 {arguments}"));
        let mut process = command.stdout(Stdio::piped()).stderr(Stdio::null()).spawn().unwrap();
        let url = BufReader::new(process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        Self { process, address: url["http://".len()..].trim_end_matches('/').into() }
    }

    fn send(&self, method: &str, path: &str, headers: &[&str], body: &str) -> Reply {
        let mut head = format!("{method} {path} HTTP/1.1\r\nConnection: close\r\n");
        if !headers.iter().any(|header| header.starts_with("Host:")) {
            head += &format!("Host: {}\r\n", self.address);
        }
        head.extend(headers.iter().flat_map(|header| [header, "\r\n"]));
        let mut stream = TcpStream::connect(&self.address).unwrap();
        stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes()).unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        let status = answer[9..12].parse().unwrap();
        let body = serde_json::from_str(answer.split_once("\r\n\r\n").unwrap().1).unwrap();

        let route = path.split('?').next().unwrap().replace("first", "{loop}").replace("second", "{loop}");
        let response = match status {
            200 => &API["paths"][route][method.to_lowercase()]["responses"]["200"],
            _ => &API["components"]["responses"]["Refusal"],
        };
        let schema = &response["content"]["application/json"]["schema"];
        assert!(schema.is_object() && fits(&body, schema), "{method} {path}: {body}");
        Reply { status, body }
    }

    fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &["Beamtune-Visitor: the-usual-one"], "")
    }

    fn post(&self, path: &str, body: Value) -> Reply {
        self.send("POST", path, &[JSON, "Beamtune-Visitor: the-usual-one"], &body.to_string())
    }

    fn translated(&self, body: Value) -> Value {
        self.post("/translate", body).ok()["translatedText"].take()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}

/// A folder with the demo's corpus and its model, and a server of the built-in demo.
fn demo() -> (Folder, Server) {
    let folder = Folder::new();
    folder.run("init --demo");
    folder.run("train --source demo/train.de --target demo/train.en --recipe standard --out model");
    let server = Server::start(&folder, "");
    (folder, server)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap()
}

#[test]
fn translate_agrees_with_decode_however_a_client_asks() {
    let (folder, server) = demo();
    let dev = folder.read("demo/dev.de");
    let decoded = folder.pipe("decode --model model", &dev);
    assert_eq!(server.translated(json!({ "q": dev, "api_key": null })), decoded);
    assert_eq!(
        server.translated(json!({ "q": Vec::from_iter(dev.lines()) })),
        json!(Vec::from_iter(decoded.lines()))
    );

    let one = folder.pipe("decode --model model", SENTENCE).trim().to_owned();
    let form = "q=Er+isst+einen%20Apfel.&source=de&target=en-GB";
    let part = format!("--b\r\nContent-Disposition: form-data; name=\"q\"\r\n\r\n{SENTENCE}\r\n--b--\r\n");
    let replies = [
        server.send("POST", "/translate", &["Content-Type: application/x-www-form-urlencoded"], form),
        server.send("POST", &format!("/translate?{form}"), &[], ""),
        server.send("POST", "/translate", &["Content-Type: multipart/form-data; boundary=b"], &part),
    ];
    for reply in replies {
        assert_eq!(reply.ok(), json!({ "translatedText": one }));
    }
    let repeated = server.send("POST", "/translate", &[], &format!("{form}&q=")).ok();
    assert_eq!(repeated["translatedText"], json!([one, ""]));
    assert_eq!(server.translated(json!({ "q": format!(" {SENTENCE}\r\n\r\n") })), format!(" {one}\r\n\r\n"));

    let full =
        server.post("/translate", json!({ "q": [SENTENCE], "source": "auto", "alternatives": 2 })).ok();
    assert_eq!(full["detectedLanguage"][0]["language"], "de");
    assert_eq!(full["alternatives"][0].as_array().unwrap().len(), 2);
    assert_eq!(server.get("/languages").ok()[0]["targets"], json!(["en"]));
    assert_eq!(server.get("/frontend/settings").ok()["keyRequired"], false);

    let kept = "<div translate=no><div>Hund</div>Hund</div><!-- Hund --><code>Hund</code><b>&lt;</b>";
    let html = format!("<p title=\"a > Hund\">Er isst\n  einen Apfel.</p>{kept}");
    let expected = format!("<p title=\"a > Hund\">{one}</p>{kept}");
    assert_eq!(server.translated(json!({ "q": html, "format": "html" })), expected);
}

#[test]
fn other_sites_and_bad_requests_are_refused() {
    let server = Server::start(&Folder::new(), "--allow-host lab.example");
    assert!(server.address.starts_with("127.0.0.1:"));
    let languages = |headers: &[&str]| server.send("GET", "/languages", headers, "");
    languages(&["Host: other.example"]).is_refused(403, "--allow-host");
    languages(&["Host: localhost.other.example"]).is_refused(403, "--allow-host");
    for origin in ["Origin: http://other.example", "Origin: null", "Origin: http://127.0.0.1:1"] {
        languages(&[origin]).is_refused(403, "other sites");
    }
    languages(&["Host: lab.example:80", "Origin: http://lab.example:80"]).ok();
    languages(&["Host: [::1]:80"]).ok();

    server.get("/../Cargo.toml").is_refused(404, "no such route");
    server.get("/translate").is_refused(405, "no such route");
    server.send("POST", "/translate", &[JSON], "{").is_refused(400, "JSON");
    server.send("POST", "/translate", &[], "q=%FF").is_refused(400, "UTF-8");
    server.send("POST", "/api/loops/first", &[JSON], "{}").is_refused(400, "Beamtune-Visitor");
    server.send("POST", "/translate", &[], &"q".repeat((1 << 20) + 1)).is_refused(413, "send less");
    let cases = [
        ("/translate", json!({ "q": "" }), "`q`"),
        ("/translate", json!({ "q": 1 }), "list of texts"),
        ("/translate", json!({ "q": "a", "target": "fr" }), "only from `de` to `en`"),
        ("/translate", json!({ "q": "a\n".repeat(5001) }), "number of lines"),
        ("/api/decode", json!({ "text": "" }), "1 to 60 tokens"),
        ("/api/decode", json!({ "text": "a ".repeat(61) }), "1 to 60 tokens"),
        ("/api/decode", json!({ "text": "a", "beam": 501 }), "the beam"),
        ("/api/decode", json!({ "text": "a", "distortion_limit": 21 }), "the distortion limit"),
        ("/api/decode", json!({ "text": "a", "weights": [1] }), "15 weights"),
        ("/api/score", json!({ "weights": vec![1e300; 15] }), "may not exceed"),
        ("/api/loops/first", json!({ "learner": "mart" }), "`mert`"),
    ];
    for (path, body, cause) in cases {
        server.post(path, body).is_refused(400, cause);
    }

    let start = |visitor: usize| {
        server.send(
            "POST",
            "/api/loops/first",
            &[JSON, &format!("Beamtune-Visitor: visitor-{visitor}")],
            "{}",
        )
    };
    for visitor in 0..64 {
        start(visitor).ok();
    }
    start(64).is_refused(429, "64 visitors");
    start(0).ok();
    server.get("/api/loops/first").is_refused(404, "start it first");
}

#[test]
fn a_shown_search_agrees_with_explain() {
    let (folder, server) = demo();
    let model = server.get("/api/model").ok();
    for example in model["examples"].as_array().unwrap() {
        let mut weights = model["weights"].clone();
        weights[model["labels"].as_array().unwrap().iter().position(|label| label == "LM0").unwrap()] =
            json!(0.9);
        let request = json!({
            "text": example["source"], "wanted": example["reference"],
            "weights": weights, "beam": 3, "distortion_limit": 0,
        });
        let search = server.post("/api/decode", request).ok();
        folder.write("wanted", example["reference"].as_str().unwrap());
        let command =
            "explain --model model --json --ref wanted --weight LM0=0.9 --beam 3 --distortion-limit 0";
        let explained: Value =
            serde_json::from_str(&folder.pipe(command, example["source"].as_str().unwrap())).unwrap();
        assert_eq!(search["k_best"][0], explained["best"]);
        assert_eq!(search["verdict"], explained["given"]);
        assert!(search["stacks"].as_array().unwrap().iter().all(|stack| number(&stack["kept"]) <= 3.0));

        let arcs = search["lattice"]["arcs"].as_array().unwrap();
        let total: f64 = arcs.iter().filter(|arc| arc["rank"] == 0).map(|arc| number(&arc["score"])).sum();
        assert!((total - number(&explained["best"]["score"])).abs() < 1e-3);
        let options = search["options"].as_array().unwrap();
        assert!(arcs.iter().all(|arc| options.iter().any(|options| options["span"] == arc["span"])));
    }
    let drafts = server.post("/api/draft", json!({ "lines": [SENTENCE] })).ok();
    let decoded: Value = serde_json::from_str(&folder.pipe("decode --model model --json", SENTENCE)).unwrap();
    assert_eq!(drafts["translations"][0], decoded);
}

/// Runs a loop to its end, and checks that its YAML file takes the same steps in `beamtune run`.
fn check_loop_is_repeated(folder: &Folder, server: &Server, learner: &str) {
    let start = server.get("/api/model").ok()["noisy_channel"].take();
    let request = json!({ "learner": learner, "metric": "chrf", "weights": start });
    let mut tuning = server.post("/api/loops/second", request).ok();
    while !tuning["next_step"].is_null() {
        tuning = server.post("/api/loops/second/step", json!({})).ok();
    }
    assert_eq!(server.get("/api/loops/second").ok(), tuning);
    let best = &tuning["frames"][tuning["best_after"].as_u64().unwrap() as usize];
    assert!(number(&best["score"]) > number(&tuning["frames"][0]["score"]));
    let scored = server.post("/api/score", json!({ "weights": best["weights"], "metric": "chrf" })).ok();
    assert_eq!(scored["score"], best["score"]);

    folder.write("repeat.yaml", tuning["experiment"].as_str().unwrap());
    folder.run(&format!("run repeat.yaml --out {learner}"));
    assert_eq!(tuning["weights_file"], folder.read(&format!("{learner}/weights.yaml")));
}

#[test]
fn a_loop_is_repeated_by_its_yaml_file() {
    let (folder, server) = demo();
    check_loop_is_repeated(&folder, &server, "mert");
    check_loop_is_repeated(&folder, &Server::start(&folder, "mert"), "pro");

    let bare = Server::start(&folder, "model --languages gsw,en");
    assert_eq!(bare.get("/languages").ok()[0]["code"], "gsw");
    bare.post("/api/loops/first", json!({})).is_refused(400, "no dev set");
}

#[test]
fn a_line_search_promises_the_pools_score_at_its_end() {
    let server = Server::start(&Folder::new(), "");
    let start = server.get("/api/model").ok()["noisy_channel"].take();
    server.post("/api/loops/first", json!({ "weights": start })).ok();
    let search = |request| server.post("/api/loops/first/line-search", request);
    let direction = vec![1.0; 15];
    search(json!({ "direction": direction })).is_refused(400, "the pool is empty");
    for _ in ["decode", "merge"] {
        server.post("/api/loops/first/step", json!({})).ok();
    }
    let first = search(json!({ "direction": direction })).ok();
    assert!(number(&first["climb"]["after"]) > number(&first["climb"]["before"]));
    assert!((number(&first["climb"]["after"]) - number(&first["climb"]["moves"][0]["after"])).abs() < 1e-3);
    let second = search(json!({ "direction": direction, "weights": first["weights"], "lines": [2] })).ok();
    assert_eq!(second["climb"]["before"], first["climb"]["after"]);
    search(json!({ "direction": vec![0; 15] })).is_refused(400, "choose another");
    search(json!({ "direction": direction, "lines": [0] })).is_refused(400, "a line's number");
}

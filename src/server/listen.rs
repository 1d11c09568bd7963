//! The table of routes, and the server's start.

use std::net::{SocketAddr, TcpListener};
use std::path::PathBuf;
use std::sync::Arc;

use axum::Router;
use axum::body::Bytes;
use axum::extract::DefaultBodyLimit;
use axum::http::StatusCode;
use axum::middleware::from_fn_with_state;
use axum::response::Html;
use axum::routing::{get, post};
use axum::serve::ListenerExt;

use super::refusal::Refusal;
use super::served::{Languages, Served};
use super::state::State;
use super::{decoding, drafting, guard, libretranslate, limits, tuning};
use crate::error::{Place, Result};
use crate::records::{Event, Monitor, Observer};

/// What to serve, and where.
#[derive(Clone, Debug)]
pub struct ServeOptions {
    /// A model or a finished run. The default is the built-in demo.
    pub model: Option<PathBuf>,
    /// The address to listen on. The default is loopback, which only this machine can reach.
    pub host: String,
    /// The port. With 0, the system chooses a free one.
    pub port: u16,
    /// The names by which visitors reach the server, beside `localhost` and its IP addresses.
    pub allowed_hosts: Vec<String>,
    /// The codes of the source and the target language. The default is what the run's configuration says.
    pub languages: Vec<String>,
}

impl Default for ServeOptions {
    fn default() -> Self {
        Self {
            model: None,
            host: "127.0.0.1".into(),
            port: 5050,
            allowed_hosts: Vec::new(),
            languages: Vec::new(),
        }
    }
}

/// A server that has its model and its port, and is ready to answer.
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    routes: Router,
}

impl Server {
    /// Takes the port and loads the model. Notices go to `monitor`.
    pub fn open(options: &ServeOptions, monitor: &Monitor) -> Result<Self> {
        let languages = Languages::of(&options.languages);
        if languages.is_none() && !options.languages.is_empty() {
            return Err(Place::named("--languages").error("give two codes, the source's first, as in de,en"));
        }
        let ServeOptions { host, port, .. } = options;
        let cannot_listen = |cause| {
            let place = Place::named(&format!("{host}, port {port}"));
            place.error(format!("cannot listen there ({cause}); choose another --port or --host"))
        };
        let listener = TcpListener::bind((host.as_str(), *port)).map_err(cannot_listen)?;
        listener.set_nonblocking(true).map_err(cannot_listen)?;
        let address = listener.local_addr().map_err(cannot_listen)?;
        if !address.ip().is_loopback() {
            monitor.notify(&Event::Notice(
                "anyone who can reach this machine can use the server and read its dev set",
            ));
        }

        let mut served = match &options.model {
            Some(path) => Served::open(path, monitor)?,
            None => Served::demo()?,
        };
        served.languages = languages.or(served.languages);
        if served.languages.is_none() {
            monitor.notify(&Event::Notice(
                "to tell clients the model's languages, add an option like --languages de,en",
            ));
        }
        let names = options.allowed_hosts.iter().chain([host]).cloned().collect();
        Ok(Self { listener, address, routes: routes(State::new(served)?, names) })
    }

    /// The address that it listens on.
    pub fn address(&self) -> SocketAddr {
        self.address
    }

    /// Answers requests until the process ends.
    pub fn run(self) -> Result<()> {
        let place = Place::named(&self.address.to_string());
        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build();
        let serve = async {
            let listener = tokio::net::TcpListener::from_std(self.listener)?;
            // Without this, the end of an answer can wait for the client to acknowledge its start.
            axum::serve(listener.tap_io(|connection| _ = connection.set_nodelay(true)), self.routes).await
        };
        runtime.and_then(|runtime| runtime.block_on(serve)).map_err(|error| place.io(error))
    }
}

fn routes(state: State, host_names: Arc<[String]>) -> Router {
    let refuse =
        |status| async move { Refusal::new(status, "there is no such route; /openapi.yaml lists them") };
    Router::new()
        .route("/", get(Html(Bytes::from(super::page::html()))))
        .route("/openapi.yaml", get(include_str!("openapi.yaml")))
        .route("/translate", post(libretranslate::translate))
        // Some clients ask for the languages with a POST.
        .route("/languages", get(libretranslate::languages).post(libretranslate::languages))
        .route("/frontend/settings", get(libretranslate::settings))
        .route("/api/model", get(decoding::model))
        .route("/api/decode", post(decoding::decode))
        .route("/api/score", post(tuning::score))
        .route("/api/loops/{loop}", get(tuning::show).post(tuning::start))
        .route("/api/loops/{loop}/step", post(tuning::step))
        .route("/api/loops/{loop}/line-search", post(tuning::line_search))
        .route("/api/draft", post(drafting::draft))
        .fallback(move || refuse(StatusCode::NOT_FOUND))
        .method_not_allowed_fallback(move || refuse(StatusCode::METHOD_NOT_ALLOWED))
        .layer(DefaultBodyLimit::max(limits::BYTES))
        .layer(from_fn_with_state(host_names, guard::guard))
        .with_state(Arc::new(state))
}

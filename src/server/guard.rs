//! Refuses the requests that other sites' pages make a browser send.
//!
//! Such a page can call this server directly, and then the browser names the page's site in `Origin`. Or the site
//! can point its own name at this machine (DNS rebinding), and then the browser puts that name in `Host`.

use std::net::IpAddr;
use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::uri::Authority;
use axum::http::{HeaderMap, HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::refusal::Refusal;

/// The page may run its own code and call this server. It loads nothing from elsewhere, and no site may frame it.
const CONTENT_POLICY: &str = "default-src 'none'; script-src 'unsafe-inline'; style-src 'unsafe-inline'; \
    img-src data: blob:; connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'";

/// Passes a request on if it may be answered. `names` are those that the server goes by, beside `localhost`.
pub async fn guard(State(names): State<Arc<[String]>>, request: Request, next: Next) -> Response {
    let mut response = match check(request.headers(), &names) {
        Ok(()) => next.run(request).await,
        Err(cause) => Refusal::new(StatusCode::FORBIDDEN, cause).into_response(),
    };
    let headers = response.headers_mut();
    headers.insert(header::CONTENT_SECURITY_POLICY, HeaderValue::from_static(CONTENT_POLICY));
    headers.insert(header::X_CONTENT_TYPE_OPTIONS, HeaderValue::from_static("nosniff"));
    headers.insert(header::CACHE_CONTROL, HeaderValue::from_static("no-store"));
    response
}

fn check(headers: &HeaderMap, names: &[String]) -> Result<(), String> {
    let host = headers.get(header::HOST).and_then(|host| Authority::try_from(host.as_bytes()).ok());
    let host = host.ok_or("the request needs a Host header")?;
    let name = host.host();
    let is_address = name.trim_matches(['[', ']']).parse::<IpAddr>().is_ok();
    let mut known = names.iter().map(String::as_str).chain(["localhost"]);
    if !is_address && !known.any(|known| known.eq_ignore_ascii_case(name)) {
        return Err(format!(
            "this server does not go by `{name}`; use its IP address, or start it with --allow-host"
        ));
    }

    let Some(origin) = headers.get(header::ORIGIN) else { return Ok(()) };
    let site = origin.to_str().ok().and_then(|origin| origin.split_once("://"));
    if site.is_some_and(|(_scheme, site)| site.eq_ignore_ascii_case(host.as_str())) {
        return Ok(());
    }
    Err("pages of other sites may not use this server".into())
}

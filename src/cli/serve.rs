use std::net::Ipv4Addr;
use std::path::PathBuf;

use super::terminal::{Display, print, say};
use crate::Result;
use crate::records::Monitor;
use crate::server::{ServeOptions, Server};

/// Serve a live tuning lab, a translator's page and an HTTP API
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  beamtune serve\n  beamtune serve runs/first --languages de,en")]
pub struct Serve {
    /// A model or a finished run [default: the built-in demo]
    model: Option<PathBuf>,
    /// The port; 0 takes any free one
    #[arg(long, value_name = "N", default_value_t = ServeOptions::default().port)]
    port: u16,
    /// The address to listen on; 0.0.0.0 lets other machines in
    #[arg(long, value_name = "ADDRESS", default_value_t = ServeOptions::default().host)]
    host: String,
    /// A name by which visitors reach the server, beside localhost and its IP addresses
    #[arg(long = "allow-host", value_name = "NAME")]
    allowed_hosts: Vec<String>,
    /// The codes of the model's languages [default: those of the run's configuration]
    #[arg(long, value_name = "SOURCE,TARGET", value_delimiter = ',')]
    languages: Vec<String>,
}

impl Serve {
    pub fn execute(self) -> Result<()> {
        let Self { model, port, host, allowed_hosts, languages } = self;
        let options = ServeOptions { model, host, port, allowed_hosts, languages };
        let server = Server::open(&options, &Monitor::new(Display::default()))?;
        let mut address = server.address();
        // A browser cannot open the address that stands for all of a machine's addresses.
        if address.ip() == Ipv4Addr::UNSPECIFIED {
            address.set_ip(Ipv4Addr::LOCALHOST.into());
        }
        print([format!("http://{address}/")])?;
        say("open this address in a browser; Ctrl-C stops the server");
        server.run()
    }
}

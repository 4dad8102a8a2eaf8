//! `plyscan serve`: the library over HTTP, and the page that uses it. No other module names axum.

mod about;
mod asked;
mod denial;
mod desks;
mod download;
mod explore;
mod game;
mod guard;
mod lichess;
mod limits;
mod live_corpus;
mod page;
mod report;
mod routes;
mod search;
mod server;
mod settings;
mod snapshot;
mod sql;
mod table;
mod token;

pub use self::limits::SECONDS;
pub use self::live_corpus::LiveCorpus;
pub use self::page::HOW_TO_GET_IT;
pub use self::server::WebServer;
pub use self::settings::ServerSettings;
pub use self::token::AccessToken;

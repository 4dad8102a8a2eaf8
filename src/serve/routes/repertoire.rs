//! This module answers the route that holds the corpus against a repertoire, whose file is the body of the request.

use crate::Repertoire;
use crate::serve::api_error::ApiResult;
use crate::serve::request_context::{RequestContext, as_json};

pub const PATH: &str = "/api/repertoire";

pub fn outline(context: &RequestContext<'_>) -> ApiResult {
    let options = context.request(&["player", "where"])?;
    let repertoire = Repertoire::from_bytes(&context.body, &context.parameter("side").unwrap_or_default())?;
    as_json(context.corpus().repertoire_outline(&repertoire, &options)?)
}

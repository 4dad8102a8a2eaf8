//! This module sets a client of S3 up from the usual environment variables.
//!
//! Without keys, `object_store` would ask the cloud's metadata service for some. Here requests are unsigned instead, unless
//! `AWS_SKIP_SIGNATURE` is `false`.

use std::sync::Arc;

use object_store::StaticCredentialProvider;
use object_store::aws::{AmazonS3Builder, AmazonS3ConfigKey as Setting, AwsCredential};
use plyscan_engine::error::Invalid;
use url::Url;

use crate::remote::settings::{BadVariable, variable};

const KEY_ID: &str = "AWS_ACCESS_KEY_ID";
const SECRET_KEY: &str = "AWS_SECRET_ACCESS_KEY";
const SKIP_SIGNATURE: &str = "AWS_SKIP_SIGNATURE";

/// The kinds of value that a variable can have. `object_store` panics on a value that does not fit into a request.
#[derive(Clone, Copy)]
enum Kind {
    Key,
    Region,
    Url,
    Text,
}

/// The variables that are read. If two of them give one setting, the later one counts.
const VARIABLES: [(&str, Setting, Kind); 16] = [
    (KEY_ID, Setting::AccessKeyId, Kind::Key),
    (SECRET_KEY, Setting::SecretAccessKey, Kind::Text),
    ("AWS_SESSION_TOKEN", Setting::Token, Kind::Key),
    ("AWS_DEFAULT_REGION", Setting::Region, Kind::Region),
    ("AWS_REGION", Setting::Region, Kind::Region),
    ("AWS_ENDPOINT", Setting::Endpoint, Kind::Url),
    ("AWS_ENDPOINT_URL", Setting::Endpoint, Kind::Url),
    ("AWS_ENDPOINT_URL_S3", Setting::Endpoint, Kind::Url),
    ("AWS_VIRTUAL_HOSTED_STYLE_REQUEST", Setting::VirtualHostedStyleRequest, Kind::Text),
    ("AWS_REQUEST_PAYER", Setting::RequestPayer, Kind::Text),
    ("AWS_WEB_IDENTITY_TOKEN_FILE", Setting::WebIdentityTokenFile, Kind::Text),
    ("AWS_ROLE_ARN", Setting::RoleArn, Kind::Text),
    ("AWS_ROLE_SESSION_NAME", Setting::RoleSessionName, Kind::Text),
    ("AWS_CONTAINER_CREDENTIALS_RELATIVE_URI", Setting::ContainerCredentialsRelativeUri, Kind::Key),
    ("AWS_CONTAINER_CREDENTIALS_FULL_URI", Setting::ContainerCredentialsFullUri, Kind::Url),
    ("AWS_CONTAINER_AUTHORIZATION_TOKEN_FILE", Setting::ContainerAuthorizationTokenFile, Kind::Text),
];

#[derive(Debug, thiserror::Error)]
#[error("the AWS_ variables of the environment cannot be used: {0}")]
pub struct BadSettings(pub object_store::Error);

impl Invalid for BadSettings {}

impl Kind {
    /// Returns the value in the form that `object_store` takes, or else a description of what is expected.
    fn check(self, value: String) -> Result<String, &'static str> {
        match self {
            Kind::Key if !value.bytes().all(|byte| byte.is_ascii_graphic()) => Err("ASCII without spaces"),
            Kind::Region
                if !value.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) =>
            {
                Err("the name of a region, such as eu-west-1")
            }
            Kind::Url => {
                let is_plain = |url: &Url| {
                    ["http", "https"].contains(&url.scheme())
                        && !url.authority().contains('@')
                        && url.query().or(url.fragment()).is_none()
                };
                let url = Url::parse(&value).ok().filter(is_plain);
                let url = url.ok_or("a URL such as https://s3.example.org, without a password or a query")?;
                Ok(url.as_str().trim_end_matches('/').to_owned())
            }
            Kind::Key | Kind::Region | Kind::Text => Ok(value),
        }
    }
}

pub fn builder(bucket: &str) -> Result<AmazonS3Builder, BadVariable> {
    let mut builder = AmazonS3Builder::new().with_bucket_name(bucket);
    for (name, setting, kind) in VARIABLES {
        if let Some(value) = variable(name) {
            let value = kind.check(value).map_err(|expected| BadVariable { name, expected })?;
            builder = builder.with_config(setting, value);
        }
    }
    if is_signed()? {
        return Ok(builder);
    }
    // With these, the store has no code that could ask for credentials.
    let no_keys = AwsCredential { key_id: String::new(), secret_key: String::new(), token: None };
    Ok(builder.with_skip_signature(true).with_credentials(Arc::new(StaticCredentialProvider::new(no_keys))))
}

fn is_signed() -> Result<bool, BadVariable> {
    let has_keys = match (variable(KEY_ID), variable(SECRET_KEY)) {
        (Some(_), None) => {
            return Err(BadVariable { name: SECRET_KEY, expected: "set along with the key's id" });
        }
        (None, Some(_)) => {
            return Err(BadVariable { name: KEY_ID, expected: "set along with the secret key" });
        }
        (key_id, _) => key_id.is_some(),
    };
    match variable(SKIP_SIGNATURE).map(|value| value.to_ascii_lowercase()).as_deref() {
        None => Ok(has_keys),
        Some("false" | "0") => Ok(true),
        Some("true" | "1") => Ok(false),
        Some(_) => Err(BadVariable { name: SKIP_SIGNATURE, expected: "true or false" }),
    }
}

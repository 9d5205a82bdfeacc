//! The table of credential shapes.

use std::ops::Range;

use super::token::Alphabet::{self, Alphanumeric, Base64, Dotted, Hex, Path, Upper, UrlSafe};
use super::token::{self, Body};
use super::{assignment, command, neighbour, pem, web};

/// Finds the credential that belongs to the keyword at the given place.
type Matcher = fn(&[u8], Range<usize>) -> Option<Range<usize>>;

type ListMatcher = fn(&[u8], Range<usize>) -> Vec<Range<usize>>;

pub struct Shape {
    pub name: &'static str,
    pub keywords: &'static [&'static str],
    pub form: Form,
}

/// The first two forms are their own examples: the tests put a random body behind each keyword.
pub enum Form {
    /// The keyword, in its exact case, begins the credential.
    Prefixed(Body),
    /// The keyword is the public part of a URL, and the rest is the credential.
    Webhook(Body),
    /// The keyword, in any case, is a reason to look around.
    Custom(Matcher),
    /// The same, where one keyword leads to a list.
    Several(ListMatcher),
}

impl Shape {
    /// Whether it knows a credential by the name that it is assigned to.
    pub fn goes_by_name(&self) -> bool {
        ["password", "secret", "token", "api-key"].contains(&self.name)
    }

    pub fn find(
        &self,
        text: &[u8],
        keyword: &str,
        at: Range<usize>,
        found: &mut impl FnMut(Range<usize>),
    ) {
        let one = match self.form {
            Form::Prefixed(_) if &text[at.clone()] != keyword.as_bytes() => None,
            Form::Prefixed(body) => token::prefixed(text, at, body),
            Form::Webhook(body) => body.end(text, at.end).map(|end| at.end..end),
            Form::Custom(matcher) => matcher(text, at),
            Form::Several(matcher) => return matcher(text, at).into_iter().for_each(found),
        };
        one.into_iter().for_each(found);
    }
}

const fn prefixed(
    name: &'static str,
    keywords: &'static [&'static str],
    alphabet: Alphabet,
    shortest: usize,
) -> Shape {
    Shape { name, keywords, form: Form::Prefixed(Body { alphabet, shortest }) }
}

const fn webhook(name: &'static str, keywords: &'static [&'static str]) -> Shape {
    Shape { name, keywords, form: Form::Webhook(Body { alphabet: Path, shortest: 36 }) }
}

const fn custom(name: &'static str, keywords: &'static [&'static str], matcher: Matcher) -> Shape {
    Shape { name, keywords, form: Form::Custom(matcher) }
}

#[rustfmt::skip]
pub static SHAPES: &[Shape] = &[
    // Clouds and hosting
    prefixed("aws-access-key", &["AKIA", "ASIA", "ABIA", "ACCA"], Upper, 16),
    prefixed("aws-bedrock-key", &["ABSK", "bedrock-api-key-"], Base64, 60),
    prefixed("google-api-key", &["AIza"], UrlSafe, 30),
    prefixed("google-oauth-token", &["ya29."], Dotted, 20),
    prefixed("google-client-secret", &["GOCSPX-"], UrlSafe, 24),
    prefixed("google-refresh-token", &["1//0"], UrlSafe, 40),
    prefixed("alibaba-access-key", &["LTAI"], Alphanumeric, 16),
    prefixed("digitalocean-token", &["dop_v1_", "doo_v1_", "dor_v1_"], Alphanumeric, 40),
    prefixed("heroku-key", &["HRKU-"], UrlSafe, 30),
    prefixed("fly-token", &["fm2_", "fm1a_", "fm1r_", "fo1_"], Base64, 40),
    prefixed("netlify-token", &["nfp_"], Alphanumeric, 30),
    prefixed("supabase-key", &["sbp_", "sb_secret_"], UrlSafe, 28),
    prefixed("planetscale-token", &["pscale_"], UrlSafe, 32),
    prefixed("databricks-token", &["dapi"], Alphanumeric, 32),
    prefixed("vault-token", &["hvs.", "hvb."], UrlSafe, 24),
    prefixed("doppler-token", &["dp.pt.", "dp.st.", "dp.sa."], Dotted, 40),
    prefixed("pulumi-token", &["pul-"], Alphanumeric, 40),
    prefixed("tailscale-key", &["tskey-"], UrlSafe, 24),
    prefixed("1password-token", &["ops_eyJ"], Base64, 40),
    prefixed("age-key", &["AGE-SECRET-KEY-1"], Upper, 50),
    prefixed("1password-secret-key", &["A3-"], Dotted, 36),
    prefixed("openshift-token", &["sha256~"], UrlSafe, 40),
    prefixed("cloudflare-origin-key", &["v1.0-"], UrlSafe, 64),
    prefixed("scalingo-token", &["tk-us-"], UrlSafe, 44),
    prefixed("yandex-key", &["AQVN"], UrlSafe, 35),
    prefixed("defined-networking-key", &["dnkey-"], UrlSafe, 60),
    // Code hosts and package registries
    prefixed("github-token", &["ghp_", "gho_", "ghu_", "ghr_"], Alphanumeric, 20),
    prefixed("github-token", &["ghs_"], Dotted, 20),
    prefixed("github-fine-grained-token", &["github_pat_"], UrlSafe, 30),
    prefixed("gitlab-token", &["glpat-", "glptt-", "gldt-", "glrt-", "glrtr-", "glcbt-", "glffct-", "glft-", "glimt-", "glagent-", "gloas-", "glsoat-", "glwt-", "GR1348941"], Dotted, 20),
    prefixed("atlassian-token", &["ATATT3", "ATBB"], Dotted, 28),
    prefixed("circleci-token", &["CCIPAT_"], UrlSafe, 40),
    prefixed("npm-token", &["npm_"], Alphanumeric, 32),
    prefixed("pypi-token", &["pypi-AgE"], UrlSafe, 40),
    prefixed("rubygems-key", &["rubygems_"], Alphanumeric, 40),
    prefixed("docker-token", &["dckr_pat_", "dckr_oat_"], UrlSafe, 24),
    prefixed("jfrog-key", &["AKCp", "cmVmd"], Alphanumeric, 56),
    prefixed("clojars-token", &["CLOJARS_"], Alphanumeric, 56),
    prefixed("sourcegraph-token", &["sgp_"], UrlSafe, 40),
    prefixed("sonar-token", &["squ_", "sqp_", "sqa_"], Alphanumeric, 40),
    prefixed("buildkite-token", &["bkua_"], Alphanumeric, 40),
    prefixed("octopus-key", &["API-"], Upper, 26),
    prefixed("harness-token", &["pat.", "sat."], Dotted, 64),
    prefixed("infracost-key", &["ico-"], Alphanumeric, 32),
    prefixed("prefect-key", &["pnu_", "pnb_"], Alphanumeric, 36),
    // Chat, mail and other services
    prefixed("slack-token", &["xoxb-", "xoxp-", "xoxa-", "xoxs-", "xoxr-", "xoxc-", "xoxo-", "xoxe-", "xapp-"], UrlSafe, 16),
    prefixed("sendgrid-key", &["SG."], Dotted, 60),
    prefixed("mailgun-key", &["key-"], Alphanumeric, 32),
    prefixed("brevo-key", &["xkeysib-"], UrlSafe, 60),
    prefixed("notion-token", &["ntn_"], Alphanumeric, 40),
    prefixed("linear-key", &["lin_api_"], Alphanumeric, 32),
    prefixed("figma-token", &["figd_"], UrlSafe, 32),
    prefixed("postman-key", &["PMAK-"], UrlSafe, 50),
    prefixed("sentry-token", &["sntrys_", "sntryu_"], Base64, 40),
    prefixed("grafana-token", &["glsa_", "glc_", "eyJrIjoi"], Base64, 32),
    prefixed("new-relic-key", &["NRAK-", "NRII-"], UrlSafe, 24),
    prefixed("dynatrace-token", &["dt0c01."], Dotted, 60),
    prefixed("twilio-key", &["SK"], Hex, 32),
    prefixed("facebook-token", &["EAAM", "EAAC"], Alphanumeric, 64),
    prefixed("adobe-secret", &["p8e-"], UrlSafe, 32),
    prefixed("frameio-token", &["fio-u-"], Dotted, 60),
    prefixed("typeform-token", &["tfp_"], Dotted, 50),
    prefixed("readme-key", &["rdme_"], Alphanumeric, 60),
    prefixed("hubspot-token", &["pat-na1-", "pat-eu1-"], UrlSafe, 36),
    prefixed("intra42-secret", &["s-s4t2ud-", "s-s4t2af-"], Alphanumeric, 60),
    prefixed("settlemint-token", &["sm_aat_", "sm_pat_", "sm_sat_"], Alphanumeric, 16),
    // Payment
    prefixed("stripe-key", &["sk_live_", "sk_test_", "rk_live_", "rk_test_", "sk_prod_", "rk_prod_"], Alphanumeric, 16),
    prefixed("stripe-webhook-secret", &["whsec_"], Base64, 24),
    prefixed("square-token", &["sq0atp-", "sq0csp-"], UrlSafe, 22),
    prefixed("shopify-token", &["shpat_", "shpss_", "shpca_", "shppa_"], Alphanumeric, 32),
    prefixed("flutterwave-key", &["FLWSECK-", "FLWSECK_TEST-"], UrlSafe, 12),
    prefixed("plaid-token", &["access-sandbox-", "access-development-", "access-production-"], UrlSafe, 36),
    prefixed("duffel-token", &["duffel_live_", "duffel_test_"], UrlSafe, 40),
    prefixed("easypost-key", &["EZAK", "EZTK"], Alphanumeric, 50),
    prefixed("shippo-token", &["shippo_live_", "shippo_test_"], Hex, 40),
    // Model providers
    prefixed("anthropic-key", &["sk-ant-"], UrlSafe, 20),
    prefixed("openai-key", &["sk-proj-", "sk-svcacct-", "sk-admin-"], UrlSafe, 20),
    prefixed("openrouter-key", &["sk-or-v1-"], Alphanumeric, 32),
    prefixed("model-api-key", &["sk-"], Alphanumeric, 20),
    prefixed("huggingface-token", &["hf_", "api_org_"], Alphanumeric, 30),
    prefixed("groq-key", &["gsk_"], Alphanumeric, 40),
    prefixed("xai-key", &["xai-"], Alphanumeric, 40),
    prefixed("perplexity-key", &["pplx-"], Alphanumeric, 40),
    prefixed("replicate-token", &["r8_"], Alphanumeric, 32),
    prefixed("nvidia-key", &["nvapi-"], UrlSafe, 40),
    prefixed("pinecone-key", &["pcsk_"], UrlSafe, 40),
    prefixed("langsmith-key", &["lsv2_"], UrlSafe, 36),
    // Known by more than a prefix
    webhook("slack-webhook", &["hooks.slack.com/"]),
    webhook("discord-webhook", &["discord.com/api/webhooks/", "discordapp.com/api/webhooks/"]),
    webhook("teams-webhook", &["office.com/webhookb2/", "office.com/webhook/"]),
    custom("terraform-token", &[".atlasv1."], token::terraform),
    custom("airtable-token", &["pat"], token::airtable),
    custom("mailchimp-key", &["-us"], token::mailchimp),
    custom("telegram-token", &[":AA"], token::telegram),
    custom("entra-secret", &["Q~"], token::entra),
    custom("jwt", &["eyJ"], token::jwt),
    custom("private-key", &["-----BEGIN "], pem::private_key),
    custom("url-password", &["://"], web::url_password),
    custom("bearer-token", &["bearer ", "authorization: token "], web::bearer),
    custom("basic-auth", &["basic "], web::basic),
    custom("authorization", &["authorization"], web::authorization),
    Shape { name: "cookie", keywords: &["cookie", " -b "], form: Form::Several(web::cookies) },
    custom("url-signature", &["sig=", "signature="], web::signature),
    // Known by the command that they are given to
    custom("curl-password", &["curl ", "curl.exe "], command::password),
    custom("command-password", command::KEYWORDS, command::password),
    custom("piped-password", &["--password-stdin", "sudo -S", "--with-token", "chpasswd"], command::piped),
    // Known by what stands beside them
    custom("aws-secret-key", &["AKIA", "ASIA"], neighbour::aws_secret),
    custom("sql-password", &["identified "], neighbour::identified_by),
    custom("login-pair", &["auth=(", "BasicAuth(", "NetworkCredential("], neighbour::second_argument),
    custom("pgpass-password", &[":5432:"], neighbour::pgpass),
    // Known by the name that they are assigned to
    custom("password", &["password", "passwd", "passphrase", "passcode", "pass", "pwd", "pw", "psk"], assignment::password),
    custom("secret", &["secret", "credential", "creds", "auth", "salt", "pepper", "_pat"], assignment::secret),
    custom("token", &["token"], assignment::secret),
    custom("api-key", &["key"], assignment::secret),
];

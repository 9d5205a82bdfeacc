//! `harvest` through the real `gh`, whose every request goes to a mock on loopback, as to a proxy.
//! `gh` speaks plain HTTP to the host `github.localhost`.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::sync::{Arc, Mutex};

use crate::support::github::{comment, post};
use crate::support::{Output, Value, World, json};

const HOST: &str = "github.localhost";

struct Mock {
    address: String,
    /// The first line of each request.
    requests: Arc<Mutex<Vec<String>>>,
}

impl Mock {
    fn start() -> Self {
        let (listener, requests) =
            (TcpListener::bind("127.0.0.1:0").unwrap(), Arc::<Mutex<Vec<String>>>::default());
        let mock = Self {
            address: format!("http://{}", listener.local_addr().unwrap()),
            requests: requests.clone(),
        };
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let lines = BufReader::new(&stream).lines().map_while(Result::ok);
                let Some(first) =
                    lines.take_while(|line| !line.is_empty()).reduce(|first, _| first)
                else {
                    continue;
                };
                let (status, body) = answer(&first);
                requests.lock().unwrap().push(first);
                let body = body.to_string().replace("github.com", HOST);
                let head = format!(
                    "Content-Type: application/json\r\nContent-Length: {}\r\nConnection: close",
                    body.len()
                );
                write!(stream, "HTTP/1.1 {status} X\r\n{head}\r\n\r\n{body}").unwrap();
            }
        });
        mock
    }

    fn harvest(&self, world: &World, folder: &str, pr: &str) -> Output {
        let settings = [
            ("GH_HOST", HOST),
            ("GH_TOKEN", "made-up"),
            ("GH_ENTERPRISE_TOKEN", "made-up-too"),
            ("GH_TELEMETRY", "0"),
        ];
        let proxies = ["HTTP_PROXY", "HTTPS_PROXY"].map(|name| (name, &*self.address));
        let call = world.call_in(folder, &["harvest", pr]);
        settings
            .into_iter()
            .chain(proxies)
            .fold(call, |call, (name, value)| call.env(name, value))
            .run()
    }
}

fn answer(request: &str) -> (u16, Value) {
    let path = request
        .split_once("/repos/acme/shop/")
        .map(|(_, path)| path.split(['?', ' ']).next().unwrap());
    match path {
        Some("pulls/25") => {
            (200, post("acme/shop/pull/25", "Bill weekly", Some("Fixes #1, fixes #2")))
        }
        Some("issues/1") => {
            (403, json!({"message": "Resource not accessible by personal access token"}))
        }
        Some("issues/2") => (200, post("acme/shop/issues/2", "Too many invoices", None)),
        Some("issues/25/comments") => (200, json!([comment(7, "MEMBER", "Mind leap years.")])),
        Some(_) => (200, json!([])),
        None => (404, json!({"message": "Not Found"})),
    }
}

#[test]
#[ignore = "needs gh"]
fn real_gh_stores_the_rest_when_one_linked_issue_is_denied() {
    let (world, mock) = (World::new(), Mock::start());
    world.repository("shop", &format!("git@{HOST}:acme/shop.git"));
    mock.harvest(&world, "shop", "25").exits(0).says("#1").says("not accessible");
    assert!(
        ["Bill weekly", "leap years", "Too many invoices"].iter().all(|text| world.holds(text))
    );
}

#[test]
#[ignore = "needs gh"]
fn real_gh_reads_nothing_more_of_a_forks_excluded_upstream() {
    let (world, mock) = (World::new(), Mock::start());
    world.repository("shop", &format!("git@{HOST}:acme/shop.git"));
    world.json(&["exclude", "add", &world.folder("shop")]);
    world.repository("fork", &format!("git@{HOST}:me/shop.git"));
    world.git("fork", &format!("remote add upstream git@{HOST}:acme/shop.git"));
    mock.harvest(&world, "fork", "25").exits(2).says("excluded");
    assert!(mock.requests.lock().unwrap().len() == 1 && !world.holds("Bill weekly"));
}

#[test]
#[ignore = "needs gh"]
fn real_gh_is_sent_to_no_host_that_it_is_not_set_up_for() {
    let (world, mock) = (World::new(), Mock::start());
    world.repository("lab", "git@gitlab.localhost.test:acme/shop.git");
    world.repository("alias", "git@github.work:acme/shop.git");
    for (folder, pr) in
        [("lab", "25"), ("lab", "acme/shop#25"), ("alias", "https://other.test/acme/shop/pull/25")]
    {
        mock.harvest(&world, folder, pr).exits(2).says("not set up for");
    }
    mock.harvest(&world, "alias", "25").exits(2);
    assert_eq!(*mock.requests.lock().unwrap(), [""; 0]);
    world.write("home/.ssh/config", format!("Host github.work\n  HostName {HOST}\n"));
    mock.harvest(&world, "alias", "acme/shop#25").exits(0);
    let start = format!("GET http://api.{HOST}/");
    assert!(mock.requests.lock().unwrap().iter().all(|request| request.starts_with(&start)));
}

//! A git server on loopback that takes one login, for the CI recipes.

use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};
use std::process::{Command, Stdio};

use crate::remote::Team;

/// The value of `Authorization` for the login `job:gates-token`.
const LOGIN: &str = "Basic am9iOmdhdGVzLXRva2Vu";

impl Team {
    /// Serve the bare repository, and give the server's address.
    pub fn serve(&self) -> String {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let (address, root) = (
            listener.local_addr().unwrap().to_string(),
            self.desk.outside(),
        );
        std::thread::spawn(move || {
            for stream in listener.incoming() {
                answer(stream.unwrap(), root.to_str().unwrap());
            }
        });
        address
    }
}

fn answer(stream: TcpStream, root: &str) {
    let mut reader = BufReader::new(stream);
    let head: Vec<_> = reader
        .by_ref()
        .lines()
        .map(Result::unwrap)
        .take_while(|line| !line.is_empty())
        .collect();
    let header = |name: &str| {
        head.iter()
            .find_map(|line| {
                line.split_once(": ")
                    .filter(|(own, _)| own.eq_ignore_ascii_case(name))
            })
            .map_or("", |(_, value)| value)
    };
    let mut body = vec![0; header("content-length").parse().unwrap_or(0)];
    reader.read_exact(&mut body).unwrap();
    let reply = match header("authorization") {
        "" => b"401 Unauthorized\r\nwww-authenticate: Basic\r\n\r\n".to_vec(),
        LOGIN => {
            let [method, target, _] = Vec::from_iter(head[0].split(' '))[..] else {
                panic!("{head:?}")
            };
            let (path, query) = target.split_once('?').unwrap_or((target, ""));
            let variables = [
                ("GIT_PROJECT_ROOT", root),
                ("GIT_HTTP_EXPORT_ALL", "1"),
                ("REMOTE_USER", "job"),
                ("REQUEST_METHOD", method),
                ("PATH_INFO", path),
                ("QUERY_STRING", query),
                ("CONTENT_TYPE", header("content-type")),
                ("HTTP_CONTENT_ENCODING", header("content-encoding")),
                ("GIT_PROTOCOL", header("git-protocol")),
                ("HOME", root),
            ];
            let mut backend = Command::new("git")
                .arg("http-backend")
                .envs(variables)
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .unwrap();
            backend.stdin.take().unwrap().write_all(&body).unwrap();
            [
                b"200 OK\r\nconnection: close\r\n".to_vec(),
                backend.wait_with_output().unwrap().stdout,
            ]
            .concat()
        }
        _ => b"403 Forbidden\r\n\r\n".to_vec(),
    };
    // A client may hang up once it has what it needs.
    let _ = reader
        .get_mut()
        .write_all(&[b"HTTP/1.1 ", &reply[..]].concat());
}

#[test]
fn a_checkouts_header_serves_its_own_remote_and_gives_way_to_a_login_in_the_url() {
    let team = Team::new();
    let (job, address) = (team.job(), team.serve());
    let with_header = |value: &str| {
        job.sh(&format!(
            "git config http.http://{address}/.extraheader 'AUTHORIZATION: {value}'"
        ))
    };
    with_header(LOGIN);
    let id = job.ask(
        &["--remote", &format!("http://{address}/shop.git")],
        &["--", "true"],
    );
    with_header("basic Y29kZTpvbmx5");
    assert_eq!(
        job.try_exec(
            &["--remote", &format!("http://{address}/shop.git")],
            &["--", "true"]
        )
        .0,
        125
    );
    assert_eq!(
        job.ask(
            &[
                "--remote",
                &format!("http://job:gates-token@{address}/shop.git")
            ],
            &["--", "true"]
        ),
        id
    );
}

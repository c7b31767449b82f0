//! A public key, and signing with its private half through `ssh-keygen`.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fmt, fs, io};

use serde::{Deserialize, Serialize};
use ssh_key::{Algorithm, HashAlg, PrivateKey, PublicKey};

use super::{NAMESPACE, Signed, Statement, Verified};
use crate::core::base::error::{Result, SignatureError};
use crate::core::base::scratch::Scratch;
use crate::core::base::secrets;
use crate::core::base::store::ProjectPath;

/// An SSH public key: its type and its Base64, with no comment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(transparent)]
pub struct Key(String);

#[derive(Clone, Debug)]
pub struct Signer {
    pub key: Key,
    /// The private key's file, or `None` if only `ssh-agent` has the key.
    pub file: Option<PathBuf>,
    program: PathBuf,
}

impl Key {
    pub(super) fn from_public(key: &PublicKey) -> Self {
        Self(PublicKey::from(key.key_data().clone()).to_string())
    }

    pub fn parse(line: &str) -> std::result::Result<Self, String> {
        let words: Vec<_> = line.split_whitespace().take(2).collect();
        if words.first().is_some_and(|kind| kind.contains("-cert-")) {
            return Err("certificates are not supported".to_owned());
        }
        let key = PublicKey::from_openssh(&words.join(" "))
            .map_err(|error| format!("it is not a public key ({error})"))?;
        match key.algorithm() {
            Algorithm::Rsa { .. }
                if key
                    .key_data()
                    .rsa()
                    .is_some_and(|rsa| rsa.key_size() < 2048) =>
            {
                Err("an RSA key needs at least 2048 bits".to_owned())
            }
            Algorithm::Ed25519
            | Algorithm::Ecdsa { .. }
            | Algorithm::Rsa { .. }
            | Algorithm::SkEd25519
            | Algorithm::SkEcdsaSha2NistP256 => Ok(Self::from_public(&key)),
            other => Err(format!("keys of the type {other} are not supported")),
        }
    }

    /// From either half's file. The public half of a private key needs no passphrase.
    pub fn read(path: &Path) -> Result<Self> {
        let bad = |why: String| SignatureError::BadKey {
            key: path.display().to_string(),
            why,
        };
        let file = ProjectPath::anywhere(path);
        let text = file
            .text()?
            .ok_or_else(|| bad("it does not exist".to_owned()))?;
        let public = match PrivateKey::from_openssh(&text) {
            Ok(private) => private.public_key().to_string(),
            Err(_) if text.contains("PRIVATE KEY") => file
                .with_suffix(".pub")
                .text()?
                .ok_or_else(|| bad("it has no .pub file beside it".to_owned()))?,
            Err(_) if text.trim().lines().count() > 1 => {
                return Err(bad("it has more than one line".to_owned()).into());
            }
            Err(_) => text,
        };
        Ok(Self::parse(&public).map_err(bad)?)
    }

    /// What stands for the name of a key's unknown holder.
    pub fn label(&self) -> String {
        format!("the key {}", self.fingerprint())
    }

    /// As `ssh-keygen -l` prints it.
    pub fn fingerprint(&self) -> String {
        PublicKey::from_openssh(&self.0).map_or("an unreadable key".to_owned(), |key| {
            key.fingerprint(HashAlg::Sha256).to_string()
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl Signer {
    /// `named` is a file or, as git allows, a public key itself.
    pub fn new(named: &Path, program: PathBuf) -> Result<Self> {
        let literal = named.to_str().and_then(|text| {
            text.strip_prefix("key::")
                .or(Some(text).filter(|text| text.starts_with("ssh-") && text.contains(' ')))
        });
        Ok(match literal {
            Some(line) => Self {
                key: Key::parse(line).map_err(|why| SignatureError::BadKey {
                    key: line.to_owned(),
                    why,
                })?,
                file: None,
                program,
            },
            None => Self {
                key: Key::read(named)?,
                file: Some(named.to_owned()),
                program,
            },
        })
    }

    pub fn sign(&self, statement: &Statement) -> Result<Verified> {
        let text = statement.text();
        let signature = self.run(&text).map_err(|error| {
            SignatureError::NotSigned(format!("{}: {error}", self.program.display()))
        })?;
        let verified = Signed {
            statement: text,
            signature,
        }
        .verify()
        .map_err(|why| SignatureError::NotSigned(why.to_owned()))?;
        if verified.key != self.key {
            return Err(
                SignatureError::NotSigned("another key made the signature".to_owned()).into(),
            );
        }
        Ok(verified)
    }

    /// In git's form, which programs that stand in for `ssh-keygen` expect.
    fn run(&self, text: &str) -> io::Result<String> {
        let folder = Scratch::new()?;
        let message = folder.path().join("statement");
        let public = folder.path().join("key.pub");
        fs::write(&message, text)?;
        fs::write(&public, format!("{}\n", self.key))?;
        let mut command = Command::new(&self.program);
        command
            .args(["-Y", "sign", "-n", NAMESPACE, "-f"])
            .arg(self.file.as_ref().unwrap_or(&public))
            .args(self.file.is_none().then_some("-U"))
            .arg(&message);
        // `ssh-keygen` asks for a passphrase only if its stdin is a terminal.
        let output = secrets::withhold_all(&mut command)
            .stdin(Stdio::inherit())
            .output()?;
        if !output.status.success() {
            return Err(io::Error::other(
                String::from_utf8_lossy(&output.stderr).trim().to_owned(),
            ));
        }
        fs::read_to_string(message.with_extension("sig"))
    }
}

//! A request holds no secret. It holds a mask, and a digest that binds it to what was masked.

use super::binding::Binding;
use std::path::Path;

use super::{Call, CallRequest, ToolInput, Work};
use crate::core::base::digest::{self, Digest, SigningKey};
use crate::core::base::js;
use crate::core::base::store::{Place, ProjectPath, UserState, json};
use crate::core::mask::{Masker, Syntax, is_secret_file};

/// What only the caller knows of its call.
pub(super) struct Unmasked {
    work: String,
    has_secrets: bool,
    /// The key for the binding. On a remote, readers could try passwords against an unkeyed digest.
    key: Option<SigningKey>,
}

impl Unmasked {
    /// Mask a call, and keep what it was.
    pub fn take(
        call: &mut Call,
        masker: &mut Masker,
        place: &Place,
        user: Option<&UserState>,
    ) -> Self {
        let work = call.work.canonical();
        call.mask(masker, place);
        let needs_key = place.project().is_none() && masker.has_masked_guessable();
        let own_key = || {
            user.and_then(|user| user.private_key().ok())
                .or_else(|| SigningKey::new(&digest::random::<32>()))
        };
        Self {
            work,
            has_secrets: masker.has_masked(),
            key: needs_key.then(own_key).flatten(),
        }
    }

    pub fn bind(&self, nonce: &str) -> Option<Binding> {
        self.has_secrets
            .then(|| Binding::new(nonce, &self.work, self.key.as_ref()))
    }

    /// Whether a request that reads the same was made with the same secrets. There is no telling
    /// if it is bound under someone else's key.
    pub fn is_bound_by(&self, request: &CallRequest) -> Option<bool> {
        let Some(binding) = &request.binding else {
            return Some(!self.has_secrets);
        };
        let key = if binding.key_id.is_some() {
            self.key.as_ref()
        } else {
            None
        };
        let own = Binding::new(&request.nonce, &self.work, key);
        (own.key_id == binding.key_id).then(|| own == *binding)
    }
}

impl CallRequest {
    /// Mask what is said of the call. `masker` has masked the call itself, and so knows its secrets.
    pub(super) fn mask_remarks(&mut self, masker: &Masker) {
        let mut masker = masker.clone().with_found_as_known();
        let prompt = self
            .scene
            .as_mut()
            .and_then(|scene| scene.session.as_mut()?.prompt.as_mut());
        let remarks = [
            self.reason.as_mut(),
            self.title.as_mut(),
            self.said.subject.as_mut(),
            self.ticket
                .as_mut()
                .and_then(|ticket| ticket.rejection.as_mut()),
            prompt,
        ];
        for remark in remarks.into_iter().flatten().chain(&mut self.said.commits) {
            *remark = masker.mask(remark, Syntax::Text);
        }
    }

    /// Formats 2 and 3 stored a request as it was made, so it is masked as it is read.
    pub(super) fn mask_if_stored_unmasked(&mut self) {
        if std::mem::replace(&mut self.is_masked, true) {
            return;
        }
        let work = self.call.work.canonical();
        let mut masker = Masker::default();
        self.call
            .work
            .mask(&mut masker, Path::new(&self.call.folder));
        self.binding = masker
            .has_masked()
            .then(|| Binding::new(&self.nonce, &work, None));
        self.mask_remarks(&masker);
        let mut masker = masker.with_found_as_known();
        for part in &mut self.matched {
            *part = masker.mask(part, Syntax::Shell);
        }
        if let Some(stakes) = self.scene.as_mut().and_then(|scene| scene.stakes.as_mut()) {
            masker.mask_stakes(stakes);
        }
    }
}

impl Call {
    /// Mask the call's secrets, as they are stored in this place.
    pub fn mask(&mut self, masker: &mut Masker, place: &Place) {
        self.work.mask(masker, Path::new(&self.folder));
        let (Work::Exec { files, changes, .. }, Place::Remote(remote)) = (&mut self.work, place)
        else {
            return;
        };
        for file in files.iter_mut().chain(changes) {
            let path = remote.checkout.clone().unwrap_or_default().join(&file.path);
            if is_secret_file(&path)
                && let Ok(Some(text)) = ProjectPath::anywhere(&path).text()
            {
                // The digest of a short file would give its password away.
                file.sha256 = Digest::of(masker.mask(&text, Syntax::SecretFile));
            }
        }
    }
}

impl Work {
    fn mask(&mut self, masker: &mut Masker, folder: &Path) {
        match self {
            Self::Exec {
                args,
                attachments,
                env,
                ..
            } => {
                *args = masker.mask_words(args);
                for (name, value) in env {
                    *value = value.as_ref().map(|value| masker.mask_value(name, value));
                }
                for file in attachments {
                    let masked = masker.mask(&file.text, Syntax::for_file(Path::new(&file.path)));
                    if masked != file.text {
                        (file.sha256, file.text) = (Digest::of(&masked), masked);
                    }
                }
            }
            Self::Tool { input, .. } => {
                *input = ToolInput::from_text(&masker.mask_json(input.text(), folder))
                    .expect("a mask keeps JSON whole")
            }
        }
    }

    /// The same text for the same work, whatever the order of a tool's keys.
    fn canonical(&self) -> String {
        match self {
            Self::Tool { input, .. } if let Some(value) = input.value() => js::canonical(&value),
            _ => json::compact(self),
        }
    }
}

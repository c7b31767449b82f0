//! Exit codes.

use crate::core::base::error::Code;

pub const EXIT_CODES: [(u8, &str); 8] = [
    (0, "Done, replayed, or already so."),
    (
        1,
        "Could not do it: a damaged or oversized file, an I/O error, a failed engine or remote, \
         or a prompt answered with no.",
    ),
    (
        2,
        "Wrong call: bad usage, several matches, or a change with neither a terminal nor --yes.",
    ),
    (3, "A gate or a check says no."),
    (
        4,
        "Not allowed: no valid token, not a manager, the wrong signing key, or the cockpit is off.",
    ),
    (5, "Not found."),
    (
        6,
        "Conflict: it changed meanwhile, was already answered, is in progress, or is locked.",
    ),
    (124, "--timeout ran out."),
];

pub fn exit_code(code: Code) -> u8 {
    use Code::*;
    match code {
        Damaged | Io | EngineFailed | Remote | TooLarge | Declined => 1,
        Usage | Ambiguous | ConfirmationRequired | InvalidKey | InvalidStage => 2,
        NotEligible | NeedsBridge | ApprovalRequired | NotApproved | Rejected | NotReady
        | AuditFailed => 3,
        Unauthenticated | NotManager | SelfApproval | SigningKey | CockpitDisabled => 4,
        NotFound => 5,
        Changed | AlreadyResolved | InProgress | KeyReused | Locked => 6,
        Timeout => 124,
    }
}

//! What deals with an item or an error.

/// Something a person can do next. The command layer spells it as a command line.
#[derive(Clone, Debug, PartialEq)]
pub enum Remedy {
    Approve {
        reference: String,
    },
    Reject {
        reference: String,
    },
    ShowApproval {
        reference: String,
    },
    Resolve {
        run: String,
        decision: String,
    },
    ShowDecision {
        run: String,
        decision: String,
    },
    /// Give a closed decision's answer again.
    Countersign {
        run: String,
        decision: String,
        is_waived: bool,
        text: String,
    },
    Resume {
        run: String,
    },
    Restore {
        run: String,
        stage: String,
    },
    Reopen {
        run: String,
        task: String,
    },
    Withdraw {
        reference: String,
    },
    /// Approve a gate that is open on an unproven answer, or on evidence that has changed.
    ApproveAgain {
        reference: String,
    },
    /// Approve what was rejected.
    Lift {
        reference: String,
    },
    InstallHook {
        agent: String,
    },
    HookLog,
    UndoCall {
        reference: String,
    },
    Init,
    Doctor,
    Undo {
        run: String,
        stage: String,
    },
    ShowRun {
        run: String,
    },
    Review,
    Watch,
    ListApprovals,
    ListDecisions,
    ListOperators,
    ListRuns,
    AddOperator,
    Verify,
    AuditLog,
}

impl Remedy {
    /// The run that the suggested command names.
    pub fn run(&self) -> Option<&str> {
        match self {
            Self::Resolve { run, .. }
            | Self::ShowDecision { run, .. }
            | Self::Countersign { run, .. }
            | Self::Resume { run }
            | Self::Restore { run, .. }
            | Self::Reopen { run, .. }
            | Self::Undo { run, .. }
            | Self::ShowRun { run } => Some(run),
            _ => None,
        }
    }
}


using namespace System.Management.Automation
using namespace System.Management.Automation.Language

Register-ArgumentCompleter -Native -CommandName 'rstackctl' -ScriptBlock {
    param($wordToComplete, $commandAst, $cursorPosition)

    $commandElements = $commandAst.CommandElements
    $command = @(
        'rstackctl'
        for ($i = 1; $i -lt $commandElements.Count; $i++) {
            $element = $commandElements[$i]
            if ($element -isnot [StringConstantExpressionAst] -or
                $element.StringConstantType -ne [StringConstantType]::BareWord -or
                $element.Value.StartsWith('-') -or
                $element.Value -eq $wordToComplete) {
                break
        }
        $element.Value
    }) -join ';'

    $completions = @(switch ($command) {
        'rstackctl' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('-V', '-V ', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('--version', '--version', [CompletionResultType]::ParameterName, 'Print version')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show on one screen what waits, the unfinished runs, and what guards your agents')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show a request, as `approvals show` does')
            [CompletionResult]::new('approve', 'approve', [CompletionResultType]::ParameterValue, 'Approve a request, as `approvals approve` does')
            [CompletionResult]::new('reject', 'reject', [CompletionResultType]::ParameterValue, 'Reject a request, as `approvals reject` does')
            [CompletionResult]::new('inbox', 'inbox', [CompletionResultType]::ParameterValue, 'Show what waits on a person, most urgent first')
            [CompletionResult]::new('review', 'review', [CompletionResultType]::ParameterValue, 'Walk through what waits on a person, most urgent first')
            [CompletionResult]::new('notify', 'notify', [CompletionResultType]::ParameterValue, 'Deliver each new inbox item to a command or a webhook')
            [CompletionResult]::new('exec', 'exec', [CompletionResultType]::ParameterValue, 'Run a command once a person has approved exactly that')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Hold a coding agent''s risky tool calls until a person answers')
            [CompletionResult]::new('undo', 'undo', [CompletionResultType]::ParameterValue, 'Bring back what an agent''s call changed or deleted')
            [CompletionResult]::new('approvals', 'approvals', [CompletionResultType]::ParameterValue, 'Read, approve and reject requests for approval')
            [CompletionResult]::new('decisions', 'decisions', [CompletionResultType]::ParameterValue, 'Read, add and close the decisions that runs wait for')
            [CompletionResult]::new('guardrails', 'guardrails', [CompletionResultType]::ParameterValue, 'Show retries, the guardrails that were reached, alerts and context pressure')
            [CompletionResult]::new('runs', 'runs', [CompletionResultType]::ParameterValue, 'See where runs stand, and what each is really waiting for')
            [CompletionResult]::new('cockpit', 'cockpit', [CompletionResultType]::ParameterValue, 'Resume a run, reopen a task, or restore a stage from its checkpoint')
            [CompletionResult]::new('audit', 'audit', [CompletionResultType]::ParameterValue, 'Verify the record, and see who did what')
            [CompletionResult]::new('operators', 'operators', [CompletionResultType]::ParameterValue, 'Manage the people who may answer')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Make this folder a project, with or without RStack')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Say whether the gates really hold here')
            [CompletionResult]::new('demo', 'demo', [CompletionResultType]::ParameterValue, 'Write a small sample project to try things on')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write a man page for each command')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Write a JSON Schema for each command''s --json output')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;status' {
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;show' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also show the digests, and a call''s rule and expiry')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also show the digests, and a call''s rule and expiry')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approve' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that they belong to')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--comment', '--comment', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Leave these words for the agent; the result says how they reach it')
            [CompletionResult]::new('--sha256', '--sha256', [CompletionResultType]::ParameterName, 'Approve only if the file, the checkpoint or the call has this digest')
            [CompletionResult]::new('--evidence-sha256', '--evidence-sha256', [CompletionResultType]::ParameterName, 'Approve only if the evidence has this digest, which `approvals show` gives')
            [CompletionResult]::new('--for', '--for', [CompletionResultType]::ParameterName, 'For this long, at most 12h, also let the same session make calls of the same kind')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace the opposite answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Go on although the signing key is not the one on the project''s records')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;reject' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that they belong to')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--comment', '--comment', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Leave these words for the agent; the result says how they reach it')
            [CompletionResult]::new('--rework', '--rework', [CompletionResultType]::ParameterName, 'Send this passed task back, to be done again; repeat it for more')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace the opposite answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;inbox' {
            [CompletionResult]::new('--filter', '--filter', [CompletionResultType]::ParameterName, 'Which items to show')
            [CompletionResult]::new('--limit', '--limit', [CompletionResultType]::ParameterName, 'Show at most this many items')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Keep running, and show it again on each change; with --json, one object a line')
            [CompletionResult]::new('--exit-code', '--exit-code', [CompletionResultType]::ParameterName, 'Exit 3 if the listing has an open item')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;review' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--watch', '--watch', [CompletionResultType]::ParameterName, 'Stay open, and present each item as it arrives')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Go on although the signing key is not the one on the project''s records')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;notify' {
            [CompletionResult]::new('--exec', '--exec', [CompletionResultType]::ParameterName, 'Run this under `sh -c` for each item, with the item as JSON on stdin')
            [CompletionResult]::new('--remind', '--remind', [CompletionResultType]::ParameterName, 'Deliver an item again each time that it has stayed open this long')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up on one delivery after this long')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'What the webhook takes; the default is slack')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--once', '--once', [CompletionResultType]::ParameterName, 'Deliver what is due, and exit; 1 if something could not be delivered')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made')
            [CompletionResult]::new('--details', '--details', [CompletionResultType]::ParameterName, 'Also send a call''s command and stakes, with secrets masked; never a prompt or an attachment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;exec' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; the approver sees it')
            [CompletionResult]::new('--reason', '--reason', [CompletionResultType]::ParameterName, 'Say why; the approver sees it')
            [CompletionResult]::new('--file', '--file', [CompletionResultType]::ParameterName, 'Run only if this file is still as it was when the request was made')
            [CompletionResult]::new('--attach', '--attach', [CompletionResultType]::ParameterName, 'As --file, and send its text, up to 1 MiB, for the approver to read')
            [CompletionResult]::new('--env', '--env', [CompletionResultType]::ParameterName, 'Show this variable''s value, and run only with that; a secret is refused')
            [CompletionResult]::new('--title', '--title', [CompletionResultType]::ParameterName, 'Name the call; those of one title run one at a time, and none after a later one')
            [CompletionResult]::new('--format', '--format', [CompletionResultType]::ParameterName, 'What the webhook takes; the default is slack')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Stop waiting after this long, and leave the request open; 0 asks without waiting')
            [CompletionResult]::new('--expires', '--expires', [CompletionResultType]::ParameterName, 'How long the request and its answers last')
            [CompletionResult]::new('--approvals', '--approvals', [CompletionResultType]::ParameterName, 'How many people must approve')
            [CompletionResult]::new('--not-by', '--not-by', [CompletionResultType]::ParameterName, 'Do not count this person''s answer')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--notify', '--notify', [CompletionResultType]::ParameterName, 'Post to the webhook of RSTACKCTL_WEBHOOK_URL on asking, and say there how it ended')
            [CompletionResult]::new('--details', '--details', [CompletionResultType]::ParameterName, 'Also send a call''s command and stakes, with secrets masked; never a prompt or an attachment')
            [CompletionResult]::new('--again', '--again', [CompletionResultType]::ParameterName, 'Ask anew although the same call, or its title and commit, was rejected')
            [CompletionResult]::new('--pass-signing-key', '--pass-signing-key', [CompletionResultType]::ParameterName, 'Let the command inherit RSTACK_APPROVAL_SIGNING_KEY')
            [CompletionResult]::new('--withhold-signing-key', '--withhold-signing-key', [CompletionResultType]::ParameterName, 'Keep that key from the command, which is the default')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Show the call; ask nobody and run nothing')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('install', 'install', [CompletionResultType]::ParameterValue, 'Put the hook into agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('uninstall', 'uninstall', [CompletionResultType]::ParameterValue, 'Take the hook out of agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Say what the hook would do with a command, a file or a tool')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show what your agents did, oldest first')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Judge one tool call, as an agent''s hook')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'Print the default rules')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;hook;install' {
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Refuse a held call that has no answer after this long; the default is 10m')
            [CompletionResult]::new('--rules', '--rules', [CompletionResultType]::ParameterName, 'Use these rules in place of your own, or the project''s')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--keep-guard', '--keep-guard', [CompletionResultType]::ParameterName, 'Leave RStack''s guard as it is')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;uninstall' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;test' {
            [CompletionResult]::new('--read', '--read', [CompletionResultType]::ParameterName, 'Test reading this file')
            [CompletionResult]::new('--write', '--write', [CompletionResultType]::ParameterName, 'Test writing this file')
            [CompletionResult]::new('--tool', '--tool', [CompletionResultType]::ParameterName, 'Test a call of this tool')
            [CompletionResult]::new('--input', '--input', [CompletionResultType]::ParameterName, 'That tool''s input')
            [CompletionResult]::new('--rules', '--rules', [CompletionResultType]::ParameterName, 'Use these rules in place of the installed hook''s')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;log' {
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only from this time on: a length of time such as 2h, or a date')
            [CompletionResult]::new('--session', '--session', [CompletionResultType]::ParameterName, 'Only this session: its id, or the start of that')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;run' {
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Refuse a held call that has no answer after this long; the default is 10m')
            [CompletionResult]::new('--rules', '--rules', [CompletionResultType]::ParameterName, 'Use these rules in place of your own, or the project''s')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--require-rules', '--require-rules', [CompletionResultType]::ParameterName, 'Stop every call if .rstack/ctl/rules.toml has gone; `hook install` passes this')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;rules' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;hook;help' {
            [CompletionResult]::new('install', 'install', [CompletionResultType]::ParameterValue, 'Put the hook into agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('uninstall', 'uninstall', [CompletionResultType]::ParameterValue, 'Take the hook out of agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Say what the hook would do with a command, a file or a tool')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show what your agents did, oldest first')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Judge one tool call, as an agent''s hook')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'Print the default rules')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;hook;help;install' {
            break
        }
        'rstackctl;hook;help;uninstall' {
            break
        }
        'rstackctl;hook;help;test' {
            break
        }
        'rstackctl;hook;help;log' {
            break
        }
        'rstackctl;hook;help;run' {
            break
        }
        'rstackctl;hook;help;rules' {
            break
        }
        'rstackctl;hook;help;help' {
            break
        }
        'rstackctl;undo' {
            [CompletionResult]::new('--to', '--to', [CompletionResultType]::ParameterName, 'Put the files in this folder instead')
            [CompletionResult]::new('--forget', '--forget', [CompletionResultType]::ParameterName, 'Delete what is saved of this call')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--turn', '--turn', [CompletionResultType]::ParameterName, 'Go back to before the prompt that the call followed, and remove the files that the agent has made since')
            [CompletionResult]::new('--redo', '--redo', [CompletionResultType]::ParameterName, 'Reverse the last undo')
            [CompletionResult]::new('--force', '--force', [CompletionResultType]::ParameterName, 'Replace a file that conflicts; --redo brings it back')
            [CompletionResult]::new('--diff', '--diff', [CompletionResultType]::ParameterName, 'Show what the call changed; a file of secrets is shown only if you name it')
            [CompletionResult]::new('--list', '--list', [CompletionResultType]::ParameterName, 'Show the latest calls that changed something here, newest first')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'With --list: every call and every undo, in every checkout')
            [CompletionResult]::new('--forget-all', '--forget-all', [CompletionResultType]::ParameterName, 'Delete all that is saved, in every checkout')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; change no file')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'List every closed request')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the open requests, then the last 20 closed')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show all that is needed to judge a request')
            [CompletionResult]::new('approve', 'approve', [CompletionResultType]::ParameterValue, 'Approve a request, which opens its gate')
            [CompletionResult]::new('reject', 'reject', [CompletionResultType]::ParameterValue, 'Reject a request, which keeps its gate shut')
            [CompletionResult]::new('request', 'request', [CompletionResultType]::ParameterValue, 'Ask a person to approve something')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Exit 0 if a person has approved a request as it is now, and 3 if not')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a person has approved a request')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write an approved release''s record, which proves it in any clone')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;approvals;list' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'List every closed request')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;show' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('-v', '-v', [CompletionResultType]::ParameterName, 'Also show the digests, and a call''s rule and expiry')
            [CompletionResult]::new('--verbose', '--verbose', [CompletionResultType]::ParameterName, 'Also show the digests, and a call''s rule and expiry')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;approve' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that they belong to')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--comment', '--comment', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Leave these words for the agent; the result says how they reach it')
            [CompletionResult]::new('--sha256', '--sha256', [CompletionResultType]::ParameterName, 'Approve only if the file, the checkpoint or the call has this digest')
            [CompletionResult]::new('--evidence-sha256', '--evidence-sha256', [CompletionResultType]::ParameterName, 'Approve only if the evidence has this digest, which `approvals show` gives')
            [CompletionResult]::new('--for', '--for', [CompletionResultType]::ParameterName, 'For this long, at most 12h, also let the same session make calls of the same kind')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace the opposite answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Go on although the signing key is not the one on the project''s records')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;reject' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that they belong to')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--comment', '--comment', [CompletionResultType]::ParameterName, 'Say why; it is kept with the answer')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Leave these words for the agent; the result says how they reach it')
            [CompletionResult]::new('--rework', '--rework', [CompletionResultType]::ParameterName, 'Send this passed task back, to be done again; repeat it for more')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace the opposite answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;request' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Say why; the approver sees it')
            [CompletionResult]::new('--reason', '--reason', [CompletionResultType]::ParameterName, 'Say why; the approver sees it')
            [CompletionResult]::new('--comment', '--comment', [CompletionResultType]::ParameterName, 'Say why; the approver sees it')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;check' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--record', '--record', [CompletionResultType]::ParameterName, 'Check a record from `approvals export`, instead of a request')
            [CompletionResult]::new('--approvals', '--approvals', [CompletionResultType]::ParameterName, 'How many signers must have approved that record; the default is 1')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Refuse an approval that lacks proof, or whose evidence has changed; this is the default')
            [CompletionResult]::new('--no-strict', '--no-strict', [CompletionResultType]::ParameterName, 'Answer as RStack''s own gate would, and only warn of such an approval')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Accept an unsigned approval although the project has signed ones')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;wait' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long, such as 90s, 10m or 2h')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--strict', '--strict', [CompletionResultType]::ParameterName, 'Refuse an approval that lacks proof, or whose evidence has changed; this is the default')
            [CompletionResult]::new('--no-strict', '--no-strict', [CompletionResultType]::ParameterName, 'Answer as RStack''s own gate would, and only warn of such an approval')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Accept an unsigned approval although the project has signed ones')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;export' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--out', '--out', [CompletionResultType]::ParameterName, 'Where to write it; only an earlier export is replaced')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--markdown', '--markdown', [CompletionResultType]::ParameterName, 'Write one page for people instead: who approved which commit, when, on what evidence, and with which concerns')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;approvals;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the open requests, then the last 20 closed')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show all that is needed to judge a request')
            [CompletionResult]::new('approve', 'approve', [CompletionResultType]::ParameterValue, 'Approve a request, which opens its gate')
            [CompletionResult]::new('reject', 'reject', [CompletionResultType]::ParameterValue, 'Reject a request, which keeps its gate shut')
            [CompletionResult]::new('request', 'request', [CompletionResultType]::ParameterValue, 'Ask a person to approve something')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Exit 0 if a person has approved a request as it is now, and 3 if not')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a person has approved a request')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write an approved release''s record, which proves it in any clone')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;approvals;help;list' {
            break
        }
        'rstackctl;approvals;help;show' {
            break
        }
        'rstackctl;approvals;help;approve' {
            break
        }
        'rstackctl;approvals;help;reject' {
            break
        }
        'rstackctl;approvals;help;request' {
            break
        }
        'rstackctl;approvals;help;check' {
            break
        }
        'rstackctl;approvals;help;wait' {
            break
        }
        'rstackctl;approvals;help;export' {
            break
        }
        'rstackctl;approvals;help;help' {
            break
        }
        'rstackctl;decisions' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--pending', '--pending', [CompletionResultType]::ParameterName, 'Leave out those that are closed')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the Decision Queue, pending decisions first')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one decision, with its options and any answer')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who closed which decision and when, newest first')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Add a question to a run''s Decision Queue')
            [CompletionResult]::new('resolve', 'resolve', [CompletionResultType]::ParameterValue, 'Answer a decision')
            [CompletionResult]::new('waive', 'waive', [CompletionResultType]::ParameterValue, 'Close a decision without answering it')
            [CompletionResult]::new('readiness', 'readiness', [CompletionResultType]::ParameterValue, 'Check the Definition of Ready, and exit 3 if any run fails it')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;decisions;list' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--pending', '--pending', [CompletionResultType]::ParameterName, 'Leave out those that are closed')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;show' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;log' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;add' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('--impact', '--impact', [CompletionResultType]::ParameterName, 'What it bears on')
            [CompletionResult]::new('--before', '--before', [CompletionResultType]::ParameterName, 'The stage that needs the answer')
            [CompletionResult]::new('--stage', '--stage', [CompletionResultType]::ParameterName, 'The stage that needs the answer')
            [CompletionResult]::new('--option', '--option', [CompletionResultType]::ParameterName, 'A possible answer; repeat it for each')
            [CompletionResult]::new('--recommendation', '--recommendation', [CompletionResultType]::ParameterName, 'The answer that you would give')
            [CompletionResult]::new('--owner', '--owner', [CompletionResultType]::ParameterName, 'Who should decide')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;resolve' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'What was decided')
            [CompletionResult]::new('--resolution', '--resolution', [CompletionResultType]::ParameterName, 'What was decided')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Add these words to the answer, which goes into the packet of the task that needs it')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace an earlier answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;waive' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'Why it needs no answer')
            [CompletionResult]::new('--reason', '--reason', [CompletionResultType]::ParameterName, 'Why it needs no answer')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'The run that it belongs to')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--amend', '--amend', [CompletionResultType]::ParameterName, 'Replace an earlier answer')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;readiness' {
            [CompletionResult]::new('--stage', '--stage', [CompletionResultType]::ParameterName, 'The stage to be ready for')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;decisions;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the Decision Queue, pending decisions first')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one decision, with its options and any answer')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who closed which decision and when, newest first')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Add a question to a run''s Decision Queue')
            [CompletionResult]::new('resolve', 'resolve', [CompletionResultType]::ParameterValue, 'Answer a decision')
            [CompletionResult]::new('waive', 'waive', [CompletionResultType]::ParameterValue, 'Close a decision without answering it')
            [CompletionResult]::new('readiness', 'readiness', [CompletionResultType]::ParameterValue, 'Check the Definition of Ready, and exit 3 if any run fails it')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;decisions;help;list' {
            break
        }
        'rstackctl;decisions;help;show' {
            break
        }
        'rstackctl;decisions;help;log' {
            break
        }
        'rstackctl;decisions;help;add' {
            break
        }
        'rstackctl;decisions;help;resolve' {
            break
        }
        'rstackctl;decisions;help;waive' {
            break
        }
        'rstackctl;decisions;help;readiness' {
            break
        }
        'rstackctl;decisions;help;help' {
            break
        }
        'rstackctl;guardrails' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Also list the archived runs')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show what a run needs next, its cost, its stages, and what happened last')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a run can go on, and print the words for its agent')
            [CompletionResult]::new('archive', 'archive', [CompletionResultType]::ParameterValue, 'Put a run away, with its requests')
            [CompletionResult]::new('unarchive', 'unarchive', [CompletionResultType]::ParameterValue, 'Bring an archived run back, with its gates, decisions and claims as they were')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;runs;list' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all', '--all', [CompletionResultType]::ParameterName, 'Also list the archived runs')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs;show' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs;wait' {
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Give up after this long, such as 90s, 10m or 2h')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs;archive' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs;unarchive' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;runs;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show what a run needs next, its cost, its stages, and what happened last')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a run can go on, and print the words for its agent')
            [CompletionResult]::new('archive', 'archive', [CompletionResultType]::ParameterValue, 'Put a run away, with its requests')
            [CompletionResult]::new('unarchive', 'unarchive', [CompletionResultType]::ParameterValue, 'Bring an archived run back, with its gates, decisions and claims as they were')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;runs;help;list' {
            break
        }
        'rstackctl;runs;help;show' {
            break
        }
        'rstackctl;runs;help;wait' {
            break
        }
        'rstackctl;runs;help;archive' {
            break
        }
        'rstackctl;runs;help;unarchive' {
            break
        }
        'rstackctl;runs;help;help' {
            break
        }
        'rstackctl;cockpit' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'List each run''s resume and restores, enabled or disabled with the reason')
            [CompletionResult]::new('checkpoints', 'checkpoints', [CompletionResultType]::ParameterValue, 'List a run''s checkpoints, and whether each can be restored')
            [CompletionResult]::new('resume', 'resume', [CompletionResultType]::ParameterValue, 'Move a run on, until a gate or an agent''s work stops it')
            [CompletionResult]::new('reopen', 'reopen', [CompletionResultType]::ParameterValue, 'Make a task claimable again, or give back a claim that nobody works on')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Replace a stage''s files with its checkpoint, once a manager has approved it')
            [CompletionResult]::new('undo', 'undo', [CompletionResultType]::ParameterValue, 'Put back the files that the latest restore of a stage replaced')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show the ledger of cockpit actions, ours and the Hub''s, oldest first')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;cockpit;status' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;checkpoints' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;resume' {
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'Name this action, so that running the command again does not repeat it; without one, a key is made')
            [CompletionResult]::new('--max-steps', '--max-steps', [CompletionResultType]::ParameterName, 'Take at most this many steps')
            [CompletionResult]::new('--engine', '--engine', [CompletionResultType]::ParameterName, 'What takes the steps')
            [CompletionResult]::new('--timeout', '--timeout', [CompletionResultType]::ParameterName, 'Stop the bridge if one step takes longer than this')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Go on although the signing key is not the one on the project''s records')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;reopen' {
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'Name this action, so that running the command again does not repeat it; without one, a key is made')
            [CompletionResult]::new('--tell', '--tell', [CompletionResultType]::ParameterName, 'Leave these words for the agent, in the task''s packet')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;restore' {
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'Name this action, so that running the command again does not repeat it; without one, a key is made')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--signing-changed', '--signing-changed', [CompletionResultType]::ParameterName, 'Go on although the signing key is not the one on the project''s records')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;undo' {
            [CompletionResult]::new('--key', '--key', [CompletionResultType]::ParameterName, 'Name this action, so that running the command again does not repeat it; without one, a key is made')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;log' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;cockpit;help' {
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'List each run''s resume and restores, enabled or disabled with the reason')
            [CompletionResult]::new('checkpoints', 'checkpoints', [CompletionResultType]::ParameterValue, 'List a run''s checkpoints, and whether each can be restored')
            [CompletionResult]::new('resume', 'resume', [CompletionResultType]::ParameterValue, 'Move a run on, until a gate or an agent''s work stops it')
            [CompletionResult]::new('reopen', 'reopen', [CompletionResultType]::ParameterValue, 'Make a task claimable again, or give back a claim that nobody works on')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Replace a stage''s files with its checkpoint, once a manager has approved it')
            [CompletionResult]::new('undo', 'undo', [CompletionResultType]::ParameterValue, 'Put back the files that the latest restore of a stage replaced')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show the ledger of cockpit actions, ours and the Hub''s, oldest first')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;cockpit;help;status' {
            break
        }
        'rstackctl;cockpit;help;checkpoints' {
            break
        }
        'rstackctl;cockpit;help;resume' {
            break
        }
        'rstackctl;cockpit;help;reopen' {
            break
        }
        'rstackctl;cockpit;help;restore' {
            break
        }
        'rstackctl;cockpit;help;undo' {
            break
        }
        'rstackctl;cockpit;help;log' {
            break
        }
        'rstackctl;cockpit;help;help' {
            break
        }
        'rstackctl;audit' {
            [CompletionResult]::new('--head', '--head', [CompletionResultType]::ParameterName, 'Also require this earlier head to be in the journal, which shows that it was not rolled back or rebuilt')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Check the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check every approval, the journal and all that it sealed; exit 3 on any finding')
            [CompletionResult]::new('rejections', 'rejections', [CompletionResultType]::ParameterValue, 'List the approval records that do not count, and why')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first')
            [CompletionResult]::new('seal', 'seal', [CompletionResultType]::ParameterValue, 'Seal the whole project as it stands, and print the journal''s head')
            [CompletionResult]::new('accept', 'accept', [CompletionResultType]::ParameterValue, 'Accept the present findings, once a manager has examined them')
            [CompletionResult]::new('rekey', 'rekey', [CompletionResultType]::ParameterValue, 'Put a new signing key on the record')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;audit;verify' {
            [CompletionResult]::new('--head', '--head', [CompletionResultType]::ParameterName, 'Also require this earlier head to be in the journal, which shows that it was not rolled back or rebuilt')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--signers', '--signers', [CompletionResultType]::ParameterName, 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Check the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;rejections' {
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;log' {
            [CompletionResult]::new('--since', '--since', [CompletionResultType]::ParameterName, 'Only from this time on: a date or a time, local unless it names a zone, or a length of time such as 7d')
            [CompletionResult]::new('--until', '--until', [CompletionResultType]::ParameterName, 'Only before this time, given in the same ways')
            [CompletionResult]::new('--actor', '--actor', [CompletionResultType]::ParameterName, 'Only this person''s acts')
            [CompletionResult]::new('--run', '--run', [CompletionResultType]::ParameterName, 'Only this run: its id, or any part of it that matches one run')
            [CompletionResult]::new('--remote', '--remote', [CompletionResultType]::ParameterName, 'Use the calls on this git remote, given by its name or URL')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--latest', '--latest', [CompletionResultType]::ParameterName, 'Only what last ran under each title of `exec`: its commit, its approvers and how it ended')
            [CompletionResult]::new('--csv', '--csv', [CompletionResultType]::ParameterName, 'Print CSV that is safe to open in a spreadsheet')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover your home and every project that RStack or `init` made, each under its own policy')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;seal' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;accept' {
            [CompletionResult]::new('-m', '-m', [CompletionResultType]::ParameterName, 'What you found, and why it is acceptable')
            [CompletionResult]::new('--reason', '--reason', [CompletionResultType]::ParameterName, 'What you found, and why it is acceptable')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;rekey' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;audit;help' {
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check every approval, the journal and all that it sealed; exit 3 on any finding')
            [CompletionResult]::new('rejections', 'rejections', [CompletionResultType]::ParameterValue, 'List the approval records that do not count, and why')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first')
            [CompletionResult]::new('seal', 'seal', [CompletionResultType]::ParameterValue, 'Seal the whole project as it stands, and print the journal''s head')
            [CompletionResult]::new('accept', 'accept', [CompletionResultType]::ParameterValue, 'Accept the present findings, once a manager has examined them')
            [CompletionResult]::new('rekey', 'rekey', [CompletionResultType]::ParameterValue, 'Put a new signing key on the record')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;audit;help;verify' {
            break
        }
        'rstackctl;audit;help;rejections' {
            break
        }
        'rstackctl;audit;help;log' {
            break
        }
        'rstackctl;audit;help;seal' {
            break
        }
        'rstackctl;audit;help;accept' {
            break
        }
        'rstackctl;audit;help;rekey' {
            break
        }
        'rstackctl;audit;help;help' {
            break
        }
        'rstackctl;operators' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover every project that RStack knows')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the enrolled operators')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Enrol an operator, with their SSH key or a new token')
            [CompletionResult]::new('rotate', 'rotate', [CompletionResultType]::ParameterValue, 'Give an operator a new token, or enrol another key for them')
            [CompletionResult]::new('remove', 'remove', [CompletionResultType]::ParameterValue, 'Remove an operator')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Print the managers'' SSH keys as an allowed_signers file')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;operators;list' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--all-projects', '--all-projects', [CompletionResultType]::ParameterName, 'Cover every project that RStack knows')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;operators;add' {
            [CompletionResult]::new('--ssh-key', '--ssh-key', [CompletionResultType]::ParameterName, 'Enrol this public key in place of a token; each of their changes is then signed')
            [CompletionResult]::new('--token-file', '--token-file', [CompletionResultType]::ParameterName, 'Write the token to this file, with mode 0600, and do not print it')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;operators;rotate' {
            [CompletionResult]::new('--ssh-key', '--ssh-key', [CompletionResultType]::ParameterName, 'Enrol this public key in place of a token; each of their changes is then signed')
            [CompletionResult]::new('--token-file', '--token-file', [CompletionResultType]::ParameterName, 'Write the token to this file, with mode 0600, and do not print it')
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;operators;remove' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;operators;export' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;operators;help' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the enrolled operators')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Enrol an operator, with their SSH key or a new token')
            [CompletionResult]::new('rotate', 'rotate', [CompletionResultType]::ParameterValue, 'Give an operator a new token, or enrol another key for them')
            [CompletionResult]::new('remove', 'remove', [CompletionResultType]::ParameterValue, 'Remove an operator')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Print the managers'' SSH keys as an allowed_signers file')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;operators;help;list' {
            break
        }
        'rstackctl;operators;help;add' {
            break
        }
        'rstackctl;operators;help;rotate' {
            break
        }
        'rstackctl;operators;help;remove' {
            break
        }
        'rstackctl;operators;help;export' {
            break
        }
        'rstackctl;operators;help;help' {
            break
        }
        'rstackctl;init' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--dry-run', '--dry-run', [CompletionResultType]::ParameterName, 'Say what would happen; write nothing and need no token')
            [CompletionResult]::new('-y', '-y', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--yes', '--yes', [CompletionResultType]::ParameterName, 'Do not ask; answering then needs an operator''s token or key in the environment')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;doctor' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;demo' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;completions' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--live', '--live', [CompletionResultType]::ParameterName, 'Complete from the project as well')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;man' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;schema' {
            [CompletionResult]::new('-C', '-C ', [CompletionResultType]::ParameterName, 'Work in this project, instead of the nearest one at or above the current folder')
            [CompletionResult]::new('--user', '--user', [CompletionResultType]::ParameterName, 'Work in your home project, where the calls of your own hook wait')
            [CompletionResult]::new('--json', '--json', [CompletionResultType]::ParameterName, 'Print one JSON object, on failure too')
            [CompletionResult]::new('--no-signing-key', '--no-signing-key', [CompletionResultType]::ParameterName, 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign')
            [CompletionResult]::new('-h', '-h', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            [CompletionResult]::new('--help', '--help', [CompletionResultType]::ParameterName, 'Print help (see more with ''--help'')')
            break
        }
        'rstackctl;help' {
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'Show on one screen what waits, the unfinished runs, and what guards your agents')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show a request, as `approvals show` does')
            [CompletionResult]::new('approve', 'approve', [CompletionResultType]::ParameterValue, 'Approve a request, as `approvals approve` does')
            [CompletionResult]::new('reject', 'reject', [CompletionResultType]::ParameterValue, 'Reject a request, as `approvals reject` does')
            [CompletionResult]::new('inbox', 'inbox', [CompletionResultType]::ParameterValue, 'Show what waits on a person, most urgent first')
            [CompletionResult]::new('review', 'review', [CompletionResultType]::ParameterValue, 'Walk through what waits on a person, most urgent first')
            [CompletionResult]::new('notify', 'notify', [CompletionResultType]::ParameterValue, 'Deliver each new inbox item to a command or a webhook')
            [CompletionResult]::new('exec', 'exec', [CompletionResultType]::ParameterValue, 'Run a command once a person has approved exactly that')
            [CompletionResult]::new('hook', 'hook', [CompletionResultType]::ParameterValue, 'Hold a coding agent''s risky tool calls until a person answers')
            [CompletionResult]::new('undo', 'undo', [CompletionResultType]::ParameterValue, 'Bring back what an agent''s call changed or deleted')
            [CompletionResult]::new('approvals', 'approvals', [CompletionResultType]::ParameterValue, 'Read, approve and reject requests for approval')
            [CompletionResult]::new('decisions', 'decisions', [CompletionResultType]::ParameterValue, 'Read, add and close the decisions that runs wait for')
            [CompletionResult]::new('guardrails', 'guardrails', [CompletionResultType]::ParameterValue, 'Show retries, the guardrails that were reached, alerts and context pressure')
            [CompletionResult]::new('runs', 'runs', [CompletionResultType]::ParameterValue, 'See where runs stand, and what each is really waiting for')
            [CompletionResult]::new('cockpit', 'cockpit', [CompletionResultType]::ParameterValue, 'Resume a run, reopen a task, or restore a stage from its checkpoint')
            [CompletionResult]::new('audit', 'audit', [CompletionResultType]::ParameterValue, 'Verify the record, and see who did what')
            [CompletionResult]::new('operators', 'operators', [CompletionResultType]::ParameterValue, 'Manage the people who may answer')
            [CompletionResult]::new('init', 'init', [CompletionResultType]::ParameterValue, 'Make this folder a project, with or without RStack')
            [CompletionResult]::new('doctor', 'doctor', [CompletionResultType]::ParameterValue, 'Say whether the gates really hold here')
            [CompletionResult]::new('demo', 'demo', [CompletionResultType]::ParameterValue, 'Write a small sample project to try things on')
            [CompletionResult]::new('completions', 'completions', [CompletionResultType]::ParameterValue, 'Print a shell''s completion script')
            [CompletionResult]::new('man', 'man', [CompletionResultType]::ParameterValue, 'Write a man page for each command')
            [CompletionResult]::new('schema', 'schema', [CompletionResultType]::ParameterValue, 'Write a JSON Schema for each command''s --json output')
            [CompletionResult]::new('help', 'help', [CompletionResultType]::ParameterValue, 'Print this message or the help of the given subcommand(s)')
            break
        }
        'rstackctl;help;status' {
            break
        }
        'rstackctl;help;show' {
            break
        }
        'rstackctl;help;approve' {
            break
        }
        'rstackctl;help;reject' {
            break
        }
        'rstackctl;help;inbox' {
            break
        }
        'rstackctl;help;review' {
            break
        }
        'rstackctl;help;notify' {
            break
        }
        'rstackctl;help;exec' {
            break
        }
        'rstackctl;help;hook' {
            [CompletionResult]::new('install', 'install', [CompletionResultType]::ParameterValue, 'Put the hook into agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('uninstall', 'uninstall', [CompletionResultType]::ParameterValue, 'Take the hook out of agents'' settings: your own with --user, or else the project''s')
            [CompletionResult]::new('test', 'test', [CompletionResultType]::ParameterValue, 'Say what the hook would do with a command, a file or a tool')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show what your agents did, oldest first')
            [CompletionResult]::new('run', 'run', [CompletionResultType]::ParameterValue, 'Judge one tool call, as an agent''s hook')
            [CompletionResult]::new('rules', 'rules', [CompletionResultType]::ParameterValue, 'Print the default rules')
            break
        }
        'rstackctl;help;hook;install' {
            break
        }
        'rstackctl;help;hook;uninstall' {
            break
        }
        'rstackctl;help;hook;test' {
            break
        }
        'rstackctl;help;hook;log' {
            break
        }
        'rstackctl;help;hook;run' {
            break
        }
        'rstackctl;help;hook;rules' {
            break
        }
        'rstackctl;help;undo' {
            break
        }
        'rstackctl;help;approvals' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the open requests, then the last 20 closed')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show all that is needed to judge a request')
            [CompletionResult]::new('approve', 'approve', [CompletionResultType]::ParameterValue, 'Approve a request, which opens its gate')
            [CompletionResult]::new('reject', 'reject', [CompletionResultType]::ParameterValue, 'Reject a request, which keeps its gate shut')
            [CompletionResult]::new('request', 'request', [CompletionResultType]::ParameterValue, 'Ask a person to approve something')
            [CompletionResult]::new('check', 'check', [CompletionResultType]::ParameterValue, 'Exit 0 if a person has approved a request as it is now, and 3 if not')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a person has approved a request')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Write an approved release''s record, which proves it in any clone')
            break
        }
        'rstackctl;help;approvals;list' {
            break
        }
        'rstackctl;help;approvals;show' {
            break
        }
        'rstackctl;help;approvals;approve' {
            break
        }
        'rstackctl;help;approvals;reject' {
            break
        }
        'rstackctl;help;approvals;request' {
            break
        }
        'rstackctl;help;approvals;check' {
            break
        }
        'rstackctl;help;approvals;wait' {
            break
        }
        'rstackctl;help;approvals;export' {
            break
        }
        'rstackctl;help;decisions' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the Decision Queue, pending decisions first')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show one decision, with its options and any answer')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who closed which decision and when, newest first')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Add a question to a run''s Decision Queue')
            [CompletionResult]::new('resolve', 'resolve', [CompletionResultType]::ParameterValue, 'Answer a decision')
            [CompletionResult]::new('waive', 'waive', [CompletionResultType]::ParameterValue, 'Close a decision without answering it')
            [CompletionResult]::new('readiness', 'readiness', [CompletionResultType]::ParameterValue, 'Check the Definition of Ready, and exit 3 if any run fails it')
            break
        }
        'rstackctl;help;decisions;list' {
            break
        }
        'rstackctl;help;decisions;show' {
            break
        }
        'rstackctl;help;decisions;log' {
            break
        }
        'rstackctl;help;decisions;add' {
            break
        }
        'rstackctl;help;decisions;resolve' {
            break
        }
        'rstackctl;help;decisions;waive' {
            break
        }
        'rstackctl;help;decisions;readiness' {
            break
        }
        'rstackctl;help;guardrails' {
            break
        }
        'rstackctl;help;runs' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost')
            [CompletionResult]::new('show', 'show', [CompletionResultType]::ParameterValue, 'Show what a run needs next, its cost, its stages, and what happened last')
            [CompletionResult]::new('wait', 'wait', [CompletionResultType]::ParameterValue, 'Wait until a run can go on, and print the words for its agent')
            [CompletionResult]::new('archive', 'archive', [CompletionResultType]::ParameterValue, 'Put a run away, with its requests')
            [CompletionResult]::new('unarchive', 'unarchive', [CompletionResultType]::ParameterValue, 'Bring an archived run back, with its gates, decisions and claims as they were')
            break
        }
        'rstackctl;help;runs;list' {
            break
        }
        'rstackctl;help;runs;show' {
            break
        }
        'rstackctl;help;runs;wait' {
            break
        }
        'rstackctl;help;runs;archive' {
            break
        }
        'rstackctl;help;runs;unarchive' {
            break
        }
        'rstackctl;help;cockpit' {
            [CompletionResult]::new('status', 'status', [CompletionResultType]::ParameterValue, 'List each run''s resume and restores, enabled or disabled with the reason')
            [CompletionResult]::new('checkpoints', 'checkpoints', [CompletionResultType]::ParameterValue, 'List a run''s checkpoints, and whether each can be restored')
            [CompletionResult]::new('resume', 'resume', [CompletionResultType]::ParameterValue, 'Move a run on, until a gate or an agent''s work stops it')
            [CompletionResult]::new('reopen', 'reopen', [CompletionResultType]::ParameterValue, 'Make a task claimable again, or give back a claim that nobody works on')
            [CompletionResult]::new('restore', 'restore', [CompletionResultType]::ParameterValue, 'Replace a stage''s files with its checkpoint, once a manager has approved it')
            [CompletionResult]::new('undo', 'undo', [CompletionResultType]::ParameterValue, 'Put back the files that the latest restore of a stage replaced')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show the ledger of cockpit actions, ours and the Hub''s, oldest first')
            break
        }
        'rstackctl;help;cockpit;status' {
            break
        }
        'rstackctl;help;cockpit;checkpoints' {
            break
        }
        'rstackctl;help;cockpit;resume' {
            break
        }
        'rstackctl;help;cockpit;reopen' {
            break
        }
        'rstackctl;help;cockpit;restore' {
            break
        }
        'rstackctl;help;cockpit;undo' {
            break
        }
        'rstackctl;help;cockpit;log' {
            break
        }
        'rstackctl;help;audit' {
            [CompletionResult]::new('verify', 'verify', [CompletionResultType]::ParameterValue, 'Check every approval, the journal and all that it sealed; exit 3 on any finding')
            [CompletionResult]::new('rejections', 'rejections', [CompletionResultType]::ParameterValue, 'List the approval records that do not count, and why')
            [CompletionResult]::new('log', 'log', [CompletionResultType]::ParameterValue, 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first')
            [CompletionResult]::new('seal', 'seal', [CompletionResultType]::ParameterValue, 'Seal the whole project as it stands, and print the journal''s head')
            [CompletionResult]::new('accept', 'accept', [CompletionResultType]::ParameterValue, 'Accept the present findings, once a manager has examined them')
            [CompletionResult]::new('rekey', 'rekey', [CompletionResultType]::ParameterValue, 'Put a new signing key on the record')
            break
        }
        'rstackctl;help;audit;verify' {
            break
        }
        'rstackctl;help;audit;rejections' {
            break
        }
        'rstackctl;help;audit;log' {
            break
        }
        'rstackctl;help;audit;seal' {
            break
        }
        'rstackctl;help;audit;accept' {
            break
        }
        'rstackctl;help;audit;rekey' {
            break
        }
        'rstackctl;help;operators' {
            [CompletionResult]::new('list', 'list', [CompletionResultType]::ParameterValue, 'List the enrolled operators')
            [CompletionResult]::new('add', 'add', [CompletionResultType]::ParameterValue, 'Enrol an operator, with their SSH key or a new token')
            [CompletionResult]::new('rotate', 'rotate', [CompletionResultType]::ParameterValue, 'Give an operator a new token, or enrol another key for them')
            [CompletionResult]::new('remove', 'remove', [CompletionResultType]::ParameterValue, 'Remove an operator')
            [CompletionResult]::new('export', 'export', [CompletionResultType]::ParameterValue, 'Print the managers'' SSH keys as an allowed_signers file')
            break
        }
        'rstackctl;help;operators;list' {
            break
        }
        'rstackctl;help;operators;add' {
            break
        }
        'rstackctl;help;operators;rotate' {
            break
        }
        'rstackctl;help;operators;remove' {
            break
        }
        'rstackctl;help;operators;export' {
            break
        }
        'rstackctl;help;init' {
            break
        }
        'rstackctl;help;doctor' {
            break
        }
        'rstackctl;help;demo' {
            break
        }
        'rstackctl;help;completions' {
            break
        }
        'rstackctl;help;man' {
            break
        }
        'rstackctl;help;schema' {
            break
        }
        'rstackctl;help;help' {
            break
        }
    })

    $completions.Where{ $_.CompletionText -like "$wordToComplete*" } |
        Sort-Object -Property ListItemText
}

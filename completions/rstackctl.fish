# Print an optspec for argparse to handle cmd's options that are independent of any subcommand.
function __fish_rstackctl_global_optspecs
    string join \n C= user json no-signing-key h/help V/version
end

function __fish_rstackctl_needs_command
    # Figure out if the current invocation already has a command.
    set -l cmd (commandline -opc)
    set -e cmd[1]
    argparse -s (__fish_rstackctl_global_optspecs) -- $cmd 2>/dev/null
    or return
    if set -q argv[1]
        # Also print the command, so this can be used to figure out what it is.
        echo $argv[1]
        return 1
    end
    return 0
end

function __fish_rstackctl_using_subcommand
    set -l cmd (__fish_rstackctl_needs_command)
    test -z "$cmd"
    and return 1
    contains -- $cmd[1] $argv
end

complete -c rstackctl -n "__fish_rstackctl_needs_command" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_needs_command" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -s V -l version -d 'Print version'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "status" -d 'Show on one screen what waits, the unfinished runs, and what guards your agents'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "show" -d 'Show a request, as `approvals show` does'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "approve" -d 'Approve a request, as `approvals approve` does'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "reject" -d 'Reject a request, as `approvals reject` does'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "inbox" -d 'Show what waits on a person, most urgent first'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "review" -d 'Walk through what waits on a person, most urgent first'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "notify" -d 'Deliver each new inbox item to a command or a webhook'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "exec" -d 'Run a command once a person has approved exactly that'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "hook" -d 'Hold a coding agent\'s risky tool calls until a person answers'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "undo" -d 'Bring back what an agent\'s call changed or deleted'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "approvals" -d 'Read, approve and reject requests for approval'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "decisions" -d 'Read, add and close the decisions that runs wait for'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "guardrails" -d 'Show retries, the guardrails that were reached, alerts and context pressure'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "runs" -d 'See where runs stand, and what each is really waiting for'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "cockpit" -d 'Resume a run, reopen a task, or restore a stage from its checkpoint'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "audit" -d 'Verify the record, and see who did what'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "operators" -d 'Manage the people who may answer'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "init" -d 'Make this folder a project, with or without RStack'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "doctor" -d 'Say whether the gates really hold here'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "demo" -d 'Write a small sample project to try things on'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "man" -d 'Write a man page for each command'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "schema" -d 'Write a JSON Schema for each command\'s --json output'
complete -c rstackctl -n "__fish_rstackctl_needs_command" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -s v -l verbose -d 'Also show the digests, and a call\'s rule and expiry'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l run -d 'The run that they belong to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -s m -l comment -d 'Say why; it is kept with the answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l tell -d 'Leave these words for the agent; the result says how they reach it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l sha256 -d 'Approve only if the file, the checkpoint or the call has this digest' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l evidence-sha256 -d 'Approve only if the evidence has this digest, which `approvals show` gives' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l for -d 'For this long, at most 12h, also let the same session make calls of the same kind' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l amend -d 'Replace the opposite answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l signing-changed -d 'Go on although the signing key is not the one on the project\'s records'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l run -d 'The run that they belong to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -s m -l comment -d 'Say why; it is kept with the answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l tell -d 'Leave these words for the agent; the result says how they reach it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l rework -d 'Send this passed task back, to be done again; repeat it for more' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l amend -d 'Replace the opposite answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand reject" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l filter -d 'Which items to show' -r -f -a "all\t'Everything that is open'
blocking\t'What a run or a waiting caller cannot move without'
approvals\t'Requests for approval, open and then closed'
decisions\t'Decisions, open and then closed'
failures\t'Failed tasks, audit problems, damaged files and alerts'
resolved\t'Everything that is closed'"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l limit -d 'Show at most this many items' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l watch -d 'Keep running, and show it again on each change; with --json, one object a line'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l exit-code -d 'Exit 3 if the listing has an open item'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand inbox" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l watch -d 'Stay open, and present each item as it arrives'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l signing-changed -d 'Go on although the signing key is not the one on the project\'s records'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand review" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l exec -d 'Run this under `sh -c` for each item, with the item as JSON on stdin' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l remind -d 'Deliver an item again each time that it has stayed open this long' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l timeout -d 'Give up on one delivery after this long' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l format -d 'What the webhook takes; the default is slack' -r -f -a "slack\t''
discord\t''
text\t'Plain text, as for ntfy'"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l once -d 'Deliver what is due, and exit; 1 if something could not be delivered'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l all-projects -d 'Cover your home and every project that RStack or `init` made'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l details -d 'Also send a call\'s command and stakes, with secrets masked; never a prompt or an attachment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand notify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -s m -l reason -d 'Say why; the approver sees it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l file -d 'Run only if this file is still as it was when the request was made' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l attach -d 'As --file, and send its text, up to 1 MiB, for the approver to read' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l env -d 'Show this variable\'s value, and run only with that; a secret is refused' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l title -d 'Name the call; those of one title run one at a time, and none after a later one' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l format -d 'What the webhook takes; the default is slack' -r -f -a "slack\t''
discord\t''
text\t'Plain text, as for ntfy'"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l timeout -d 'Stop waiting after this long, and leave the request open; 0 asks without waiting' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l expires -d 'How long the request and its answers last' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l approvals -d 'How many people must approve' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l not-by -d 'Do not count this person\'s answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l notify -d 'Post to the webhook of RSTACKCTL_WEBHOOK_URL on asking, and say there how it ended'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l details -d 'Also send a call\'s command and stakes, with secrets masked; never a prompt or an attachment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l again -d 'Ask anew although the same call, or its title and commit, was rejected'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l pass-signing-key -d 'Let the command inherit RSTACK_APPROVAL_SIGNING_KEY'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l withhold-signing-key -d 'Keep that key from the command, which is the default'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l dry-run -d 'Show the call; ask nobody and run nothing'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand exec" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "install" -d 'Put the hook into agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "uninstall" -d 'Take the hook out of agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "test" -d 'Say what the hook would do with a command, a file or a tool'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "log" -d 'Show what your agents did, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "run" -d 'Judge one tool call, as an agent\'s hook'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "rules" -d 'Print the default rules'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and not __fish_seen_subcommand_from install uninstall test log run rules help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l timeout -d 'Refuse a held call that has no answer after this long; the default is 10m' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l rules -d 'Use these rules in place of your own, or the project\'s' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l keep-guard -d 'Leave RStack\'s guard as it is'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from install" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from uninstall" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l read -d 'Test reading this file' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l write -d 'Test writing this file' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l tool -d 'Test a call of this tool' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l input -d 'That tool\'s input' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l rules -d 'Use these rules in place of the installed hook\'s' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from test" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -l since -d 'Only from this time on: a length of time such as 2h, or a date' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -l session -d 'Only this session: its id, or the start of that' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l timeout -d 'Refuse a held call that has no answer after this long; the default is 10m' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l rules -d 'Use these rules in place of your own, or the project\'s' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l require-rules -d 'Stop every call if .rstack/ctl/rules.toml has gone; `hook install` passes this'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from run" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from rules" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from rules" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from rules" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from rules" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from rules" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "install" -d 'Put the hook into agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "uninstall" -d 'Take the hook out of agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "test" -d 'Say what the hook would do with a command, a file or a tool'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "log" -d 'Show what your agents did, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "run" -d 'Judge one tool call, as an agent\'s hook'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "rules" -d 'Print the default rules'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand hook; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l to -d 'Put the files in this folder instead' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l forget -d 'Delete what is saved of this call' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l turn -d 'Go back to before the prompt that the call followed, and remove the files that the agent has made since'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l redo -d 'Reverse the last undo'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l force -d 'Replace a file that conflicts; --redo brings it back'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l diff -d 'Show what the call changed; a file of secrets is shown only if you name it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l list -d 'Show the latest calls that changed something here, newest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l all -d 'With --list: every call and every undo, in every checkout'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l forget-all -d 'Delete all that is saved, in every checkout'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l dry-run -d 'Say what would happen; change no file'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -s y -l yes -d 'Do not ask'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l all -d 'List every closed request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "list" -d 'List the open requests, then the last 20 closed'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "show" -d 'Show all that is needed to judge a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "approve" -d 'Approve a request, which opens its gate'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "reject" -d 'Reject a request, which keeps its gate shut'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "request" -d 'Ask a person to approve something'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "check" -d 'Exit 0 if a person has approved a request as it is now, and 3 if not'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "wait" -d 'Wait until a person has approved a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "export" -d 'Write an approved release\'s record, which proves it in any clone'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and not __fish_seen_subcommand_from list show approve reject request check wait export help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l all -d 'List every closed request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -s v -l verbose -d 'Also show the digests, and a call\'s rule and expiry'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l run -d 'The run that they belong to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -s m -l comment -d 'Say why; it is kept with the answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l tell -d 'Leave these words for the agent; the result says how they reach it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l sha256 -d 'Approve only if the file, the checkpoint or the call has this digest' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l evidence-sha256 -d 'Approve only if the evidence has this digest, which `approvals show` gives' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l for -d 'For this long, at most 12h, also let the same session make calls of the same kind' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l amend -d 'Replace the opposite answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l signing-changed -d 'Go on although the signing key is not the one on the project\'s records'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from approve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l run -d 'The run that they belong to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -s m -l comment -d 'Say why; it is kept with the answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l tell -d 'Leave these words for the agent; the result says how they reach it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l rework -d 'Send this passed task back, to be done again; repeat it for more' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l amend -d 'Replace the opposite answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from reject" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -s m -l reason -l comment -d 'Say why; the approver sees it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from request" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l record -d 'Check a record from `approvals export`, instead of a request' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l approvals -d 'How many signers must have approved that record; the default is 1' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l strict -d 'Refuse an approval that lacks proof, or whose evidence has changed; this is the default'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l no-strict -d 'Answer as RStack\'s own gate would, and only warn of such an approval'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l signing-changed -d 'Accept an unsigned approval although the project has signed ones'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from check" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l timeout -d 'Give up after this long, such as 90s, 10m or 2h' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l strict -d 'Refuse an approval that lacks proof, or whose evidence has changed; this is the default'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l no-strict -d 'Answer as RStack\'s own gate would, and only warn of such an approval'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l signing-changed -d 'Accept an unsigned approval although the project has signed ones'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from wait" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l out -d 'Where to write it; only an earlier export is replaced' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l markdown -d 'Write one page for people instead: who approved which commit, when, on what evidence, and with which concerns'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the open requests, then the last 20 closed'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show all that is needed to judge a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "approve" -d 'Approve a request, which opens its gate'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "reject" -d 'Reject a request, which keeps its gate shut'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "request" -d 'Ask a person to approve something'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "check" -d 'Exit 0 if a person has approved a request as it is now, and 3 if not'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "wait" -d 'Wait until a person has approved a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "export" -d 'Write an approved release\'s record, which proves it in any clone'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand approvals; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l pending -d 'Leave out those that are closed'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "list" -d 'List the Decision Queue, pending decisions first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "show" -d 'Show one decision, with its options and any answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "log" -d 'Show who closed which decision and when, newest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "add" -d 'Add a question to a run\'s Decision Queue'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "resolve" -d 'Answer a decision'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "waive" -d 'Close a decision without answering it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "readiness" -d 'Check the Definition of Ready, and exit 3 if any run fails it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and not __fish_seen_subcommand_from list show log add resolve waive readiness help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l pending -d 'Leave out those that are closed'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l impact -d 'What it bears on' -r -f -a "architecture\t''
security\t''
budget\t''
scope\t''
delivery\t''"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l before -l stage -d 'The stage that needs the answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l option -d 'A possible answer; repeat it for each' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l recommendation -d 'The answer that you would give' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l owner -d 'Who should decide' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -s m -l resolution -d 'What was decided' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l tell -d 'Add these words to the answer, which goes into the packet of the task that needs it' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l amend -d 'Replace an earlier answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from resolve" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -s m -l reason -d 'Why it needs no answer' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l run -d 'The run that it belongs to' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l amend -d 'Replace an earlier answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from waive" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l stage -d 'The stage to be ready for' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from readiness" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the Decision Queue, pending decisions first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show one decision, with its options and any answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "log" -d 'Show who closed which decision and when, newest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "add" -d 'Add a question to a run\'s Decision Queue'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "resolve" -d 'Answer a decision'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "waive" -d 'Close a decision without answering it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "readiness" -d 'Check the Definition of Ready, and exit 3 if any run fails it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand decisions; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand guardrails" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l all -d 'Also list the archived runs'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "list" -d 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "show" -d 'Show what a run needs next, its cost, its stages, and what happened last'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "wait" -d 'Wait until a run can go on, and print the words for its agent'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "archive" -d 'Put a run away, with its requests'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "unarchive" -d 'Bring an archived run back, with its gates, decisions and claims as they were'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and not __fish_seen_subcommand_from list show wait archive unarchive help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l all -d 'Also list the archived runs'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from show" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from show" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from show" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from show" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from show" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -l timeout -d 'Give up after this long, such as 90s, 10m or 2h' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from wait" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from archive" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from unarchive" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "show" -d 'Show what a run needs next, its cost, its stages, and what happened last'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "wait" -d 'Wait until a run can go on, and print the words for its agent'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "archive" -d 'Put a run away, with its requests'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "unarchive" -d 'Bring an archived run back, with its gates, decisions and claims as they were'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand runs; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "status" -d 'List each run\'s resume and restores, enabled or disabled with the reason'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "checkpoints" -d 'List a run\'s checkpoints, and whether each can be restored'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "resume" -d 'Move a run on, until a gate or an agent\'s work stops it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "reopen" -d 'Make a task claimable again, or give back a claim that nobody works on'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "restore" -d 'Replace a stage\'s files with its checkpoint, once a manager has approved it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "undo" -d 'Put back the files that the latest restore of a stage replaced'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "log" -d 'Show the ledger of cockpit actions, ours and the Hub\'s, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and not __fish_seen_subcommand_from status checkpoints resume reopen restore undo log help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from status" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from checkpoints" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from checkpoints" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from checkpoints" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from checkpoints" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from checkpoints" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l key -d 'Name this action, so that running the command again does not repeat it; without one, a key is made' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l max-steps -d 'Take at most this many steps' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l engine -d 'What takes the steps' -r -f -a "auto\t'The bridge if RSTACKCTL_BRIDGE or PATH has it, else the built-in one'
builtin\t'Our own, which needs nothing installed'
bridge\t'RStack\'s own steps, through rstack-bridge'"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l timeout -d 'Stop the bridge if one step takes longer than this' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l signing-changed -d 'Go on although the signing key is not the one on the project\'s records'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from resume" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l key -d 'Name this action, so that running the command again does not repeat it; without one, a key is made' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l tell -d 'Leave these words for the agent, in the task\'s packet' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from reopen" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l key -d 'Name this action, so that running the command again does not repeat it; without one, a key is made' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l signing-changed -d 'Go on although the signing key is not the one on the project\'s records'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from restore" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -l key -d 'Name this action, so that running the command again does not repeat it; without one, a key is made' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from undo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "status" -d 'List each run\'s resume and restores, enabled or disabled with the reason'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "checkpoints" -d 'List a run\'s checkpoints, and whether each can be restored'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "resume" -d 'Move a run on, until a gate or an agent\'s work stops it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "reopen" -d 'Make a task claimable again, or give back a claim that nobody works on'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "restore" -d 'Replace a stage\'s files with its checkpoint, once a manager has approved it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "undo" -d 'Put back the files that the latest restore of a stage replaced'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "log" -d 'Show the ledger of cockpit actions, ours and the Hub\'s, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand cockpit; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l head -d 'Also require this earlier head to be in the journal, which shows that it was not rolled back or rebuilt' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l remote -d 'Check the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "verify" -d 'Check every approval, the journal and all that it sealed; exit 3 on any finding'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "rejections" -d 'List the approval records that do not count, and why'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "log" -d 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "seal" -d 'Seal the whole project as it stands, and print the journal\'s head'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "accept" -d 'Accept the present findings, once a manager has examined them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "rekey" -d 'Put a new signing key on the record'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and not __fish_seen_subcommand_from verify rejections log seal accept rekey help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l head -d 'Also require this earlier head to be in the journal, which shows that it was not rolled back or rebuilt' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l signers -d 'Count only signatures by the keys in this allowed_signers file; repeat it to need approvals from each team' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l remote -d 'Check the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from verify" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rejections" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l since -d 'Only from this time on: a date or a time, local unless it names a zone, or a length of time such as 7d' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l until -d 'Only before this time, given in the same ways' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l actor -d 'Only this person\'s acts' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l run -d 'Only this run: its id, or any part of it that matches one run' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l remote -d 'Use the calls on this git remote, given by its name or URL' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l latest -d 'Only what last ran under each title of `exec`: its commit, its approvers and how it ended'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l csv -d 'Print CSV that is safe to open in a spreadsheet'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l all-projects -d 'Cover your home and every project that RStack or `init` made, each under its own policy'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from log" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from seal" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -s m -l reason -d 'What you found, and why it is acceptable' -r
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from accept" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from rekey" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "verify" -d 'Check every approval, the journal and all that it sealed; exit 3 on any finding'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "rejections" -d 'List the approval records that do not count, and why'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "log" -d 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "seal" -d 'Seal the whole project as it stands, and print the journal\'s head'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "accept" -d 'Accept the present findings, once a manager has examined them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "rekey" -d 'Put a new signing key on the record'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand audit; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -l all-projects -d 'Cover every project that RStack knows'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "list" -d 'List the enrolled operators'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "add" -d 'Enrol an operator, with their SSH key or a new token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "rotate" -d 'Give an operator a new token, or enrol another key for them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "remove" -d 'Remove an operator'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "export" -d 'Print the managers\' SSH keys as an allowed_signers file'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and not __fish_seen_subcommand_from list add rotate remove export help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -l all-projects -d 'Cover every project that RStack knows'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from list" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l ssh-key -d 'Enrol this public key in place of a token; each of their changes is then signed' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l token-file -d 'Write the token to this file, with mode 0600, and do not print it' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from add" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l ssh-key -d 'Enrol this public key in place of a token; each of their changes is then signed' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l token-file -d 'Write the token to this file, with mode 0600, and do not print it' -r -F
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from rotate" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from remove" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from export" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from export" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from export" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from export" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from export" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "list" -d 'List the enrolled operators'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "add" -d 'Enrol an operator, with their SSH key or a new token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "rotate" -d 'Give an operator a new token, or enrol another key for them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "remove" -d 'Remove an operator'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "export" -d 'Print the managers\' SSH keys as an allowed_signers file'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand operators; and __fish_seen_subcommand_from help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -l dry-run -d 'Say what would happen; write nothing and need no token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -s y -l yes -d 'Do not ask; answering then needs an operator\'s token or key in the environment'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand init" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand doctor" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand doctor" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand doctor" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand doctor" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand doctor" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand demo" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand demo" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand demo" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand demo" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand demo" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -l live -d 'Complete from the project as well'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand completions" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand man" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand man" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand man" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand man" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand man" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand schema" -s C -d 'Work in this project, instead of the nearest one at or above the current folder' -r -f -a "(__fish_complete_directories)"
complete -c rstackctl -n "__fish_rstackctl_using_subcommand schema" -l user -d 'Work in your home project, where the calls of your own hook wait'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand schema" -l json -d 'Print one JSON object, on failure too'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand schema" -l no-signing-key -d 'Ignore RSTACK_APPROVAL_SIGNING_KEY, for a project that does not sign'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand schema" -s h -l help -d 'Print help (see more with \'--help\')'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "status" -d 'Show on one screen what waits, the unfinished runs, and what guards your agents'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "show" -d 'Show a request, as `approvals show` does'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "approve" -d 'Approve a request, as `approvals approve` does'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "reject" -d 'Reject a request, as `approvals reject` does'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "inbox" -d 'Show what waits on a person, most urgent first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "review" -d 'Walk through what waits on a person, most urgent first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "notify" -d 'Deliver each new inbox item to a command or a webhook'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "exec" -d 'Run a command once a person has approved exactly that'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "hook" -d 'Hold a coding agent\'s risky tool calls until a person answers'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "undo" -d 'Bring back what an agent\'s call changed or deleted'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "approvals" -d 'Read, approve and reject requests for approval'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "decisions" -d 'Read, add and close the decisions that runs wait for'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "guardrails" -d 'Show retries, the guardrails that were reached, alerts and context pressure'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "runs" -d 'See where runs stand, and what each is really waiting for'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "cockpit" -d 'Resume a run, reopen a task, or restore a stage from its checkpoint'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "audit" -d 'Verify the record, and see who did what'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "operators" -d 'Manage the people who may answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "init" -d 'Make this folder a project, with or without RStack'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "doctor" -d 'Say whether the gates really hold here'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "demo" -d 'Write a small sample project to try things on'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "completions" -d 'Print a shell\'s completion script'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "man" -d 'Write a man page for each command'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "schema" -d 'Write a JSON Schema for each command\'s --json output'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and not __fish_seen_subcommand_from status show approve reject inbox review notify exec hook undo approvals decisions guardrails runs cockpit audit operators init doctor demo completions man schema help" -f -a "help" -d 'Print this message or the help of the given subcommand(s)'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "install" -d 'Put the hook into agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "uninstall" -d 'Take the hook out of agents\' settings: your own with --user, or else the project\'s'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "test" -d 'Say what the hook would do with a command, a file or a tool'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "log" -d 'Show what your agents did, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "run" -d 'Judge one tool call, as an agent\'s hook'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from hook" -f -a "rules" -d 'Print the default rules'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "list" -d 'List the open requests, then the last 20 closed'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "show" -d 'Show all that is needed to judge a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "approve" -d 'Approve a request, which opens its gate'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "reject" -d 'Reject a request, which keeps its gate shut'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "request" -d 'Ask a person to approve something'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "check" -d 'Exit 0 if a person has approved a request as it is now, and 3 if not'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "wait" -d 'Wait until a person has approved a request'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from approvals" -f -a "export" -d 'Write an approved release\'s record, which proves it in any clone'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "list" -d 'List the Decision Queue, pending decisions first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "show" -d 'Show one decision, with its options and any answer'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "log" -d 'Show who closed which decision and when, newest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "add" -d 'Add a question to a run\'s Decision Queue'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "resolve" -d 'Answer a decision'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "waive" -d 'Close a decision without answering it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from decisions" -f -a "readiness" -d 'Check the Definition of Ready, and exit 3 if any run fails it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from runs" -f -a "list" -d 'List the runs, oldest first: how far each is, what it waits for and from whom, and its cost'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from runs" -f -a "show" -d 'Show what a run needs next, its cost, its stages, and what happened last'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from runs" -f -a "wait" -d 'Wait until a run can go on, and print the words for its agent'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from runs" -f -a "archive" -d 'Put a run away, with its requests'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from runs" -f -a "unarchive" -d 'Bring an archived run back, with its gates, decisions and claims as they were'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "status" -d 'List each run\'s resume and restores, enabled or disabled with the reason'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "checkpoints" -d 'List a run\'s checkpoints, and whether each can be restored'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "resume" -d 'Move a run on, until a gate or an agent\'s work stops it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "reopen" -d 'Make a task claimable again, or give back a claim that nobody works on'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "restore" -d 'Replace a stage\'s files with its checkpoint, once a manager has approved it'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "undo" -d 'Put back the files that the latest restore of a stage replaced'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from cockpit" -f -a "log" -d 'Show the ledger of cockpit actions, ours and the Hub\'s, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "verify" -d 'Check every approval, the journal and all that it sealed; exit 3 on any finding'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "rejections" -d 'List the approval records that do not count, and why'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "log" -d 'Show who approved, rejected, decided, resumed, restored and was refused, oldest first'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "seal" -d 'Seal the whole project as it stands, and print the journal\'s head'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "accept" -d 'Accept the present findings, once a manager has examined them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from audit" -f -a "rekey" -d 'Put a new signing key on the record'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from operators" -f -a "list" -d 'List the enrolled operators'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from operators" -f -a "add" -d 'Enrol an operator, with their SSH key or a new token'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from operators" -f -a "rotate" -d 'Give an operator a new token, or enrol another key for them'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from operators" -f -a "remove" -d 'Remove an operator'
complete -c rstackctl -n "__fish_rstackctl_using_subcommand help; and __fish_seen_subcommand_from operators" -f -a "export" -d 'Print the managers\' SSH keys as an allowed_signers file'

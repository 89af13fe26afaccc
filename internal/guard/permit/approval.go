package permit

import "grapnel/internal/base/state"

// approvedFile is in a session's folder.
const approvedFile = "approved.jsonl"

type approvals struct {
	Turn    int      `json:"turn"`
	Digests []string `json:"digests"`
}

// Approve notes that the user has let a call run in spite of the objections with these [Digests].
func Approve(session state.Dir, turn int, digests []string) {
	_ = state.Append(session, approvedFile, approvals{turn, digests}) // if this fails, the user is asked again
}

// Approved returns a test for what the user has approved in a turn.
func Approved(session state.Dir, turn int) func(approval string) bool {
	all, _ := state.Records[approvals](session, approvedFile) // what cannot be read is not approved
	approved := map[string]bool{}
	for _, a := range all {
		for _, d := range a.Digests {
			if a.Turn == turn {
				approved[d] = true
			}
		}
	}
	return func(approval string) bool { return len(approved) > 0 && approved[digest(approval)] }
}

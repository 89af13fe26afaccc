package hook

import (
	"context"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

func (h *handler) session() state.Dir { return h.ws.State.Session(h.Session) }

// tell gives the model a line of ours, and the first lines of a program's output.
func (h *handler) tell(lead, output string, lines int) {
	h.answer.Tell("Grapnel: " + text.Printable(lead))
	if output != "" {
		h.answer.Tell(text.Head(h.secrets.Mask(output), lines))
	}
}

// warnOnce tells the user each notice once a session.
func (h *handler) warnOnce(notices ...string) {
	const most = 5
	if len(notices) > most {
		notices = append(notices[:most:most], "`grapnel doctor` lists "+text.Count(len(notices)-most, "more problem")+".")
	}
	for _, notice := range notices {
		if notice != "" && h.session().First(notice) {
			h.answer.Warn("Grapnel: " + notice)
		}
	}
}

func (h *handler) warnOfConfig(context.Context) { h.warnOnce(h.config.Notices()...) }

package hook

import (
	"context"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"grapnel/internal/notify"
)

func (h *handler) notifyFinished(context.Context) {
	t := h.turn()
	isLong := h.now.Sub(t.Began) >= time.Duration(h.config.Notify.AfterSeconds)*time.Second
	if t.Number > 0 && !h.Working && isLong && h.session().First("finished "+strconv.Itoa(t.Number)) {
		h.notify("has finished")
	}
}

func (h *handler) notifyWaiting(context.Context) { h.notify("needs your permission") }

func (h *handler) notifyCrashed(context.Context) {}

func (h *handler) notify(event string) {
	self, _ := os.Executable()
	var err error
	if h.answer.Terminal, err = notify.Send(h.ws, h.config.Notify, filepath.Join(filepath.Dir(self), "grapnel"), event); err != nil {
		h.warnOnce("a notification could not be sent: " + err.Error())
	}
}

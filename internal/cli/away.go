package cli

import (
	"fmt"
	"time"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/permit"
	"grapnel/internal/history"
)

type awayCmd struct {
	Off bool `help:"You are back: let the guard ask again."`
}

type awayReport struct {
	Away  bool          `json:"away"`
	Since time.Time     `json:"since,omitzero"`
	Queue history.Stops `json:"queue"`
}

func (c *awayCmd) Run(a *app) error {
	project := a.ws.ProjectState()
	var err error
	if c.Off {
		err = permit.Return(project)
	} else {
		err = permit.Leave(project, a.now)
	}
	if err != nil {
		return fmt.Errorf("switch away mode: %w", err)
	}
	r := awayReport{Queue: a.stops().Queue()}
	r.Since, r.Away = permit.Away(project)
	return report(a, r, func() {
		switch {
		case r.Away:
			a.say("Away mode is on in %s. What needs your approval is refused, and waits in a queue.", a.ws.MainProject())
			a.say("It ends with `grapnel away --off`, or when you next open a session here.")
		case a.config.Guard.Asks == config.AsksQueue:
			a.say(`Away mode is off. Asks still go to the queue, since guard.asks = "queue".`)
		default:
			a.say("Away mode is off.")
		}
		if len(r.Queue) > 0 {
			a.say("The queue holds %s: see `grapnel allow --list`.", text.Count(len(r.Queue), "call"))
		}
	})
}

package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strconv"

	"golang.org/x/term"

	"grapnel/internal/base/text"
	"grapnel/internal/config"
	"grapnel/internal/guard/permit"
	"grapnel/internal/history"
)

type allowCmd struct {
	Number *int `arg:"" optional:"" help:"The call's number, from its refusal or --list. The default is the latest."`
	Yes    bool `short:"y" help:"Do not ask first."`
	Always bool `xor:"action" help:"Add the narrowest lasting exception to the project's configuration."`
	List   bool `xor:"action" help:"List the calls that wait for your approval."`
	Clear  bool `xor:"action" help:"Take that call, or all, off the queue, and allow nothing."`
}

type allowance struct {
	history.Stopped
	Allowed string `json:"allowed"` // once, always or no
}

func (c *allowCmd) Run(a *app) error {
	switch {
	case c.List:
		return listQueue(a)
	case c.Clear:
		return c.clear(a)
	}
	stopped, err := c.find(a)
	if err != nil {
		return err
	}
	if !a.json {
		a.table(c.rows(a, stopped))
	}
	if c.Always && stopped.Exceptions == nil {
		return errors.New("no exception fits this call: let it through once, or write a [[guard.allow]] by hand")
	}
	if confirmed := c.confirm(a); !confirmed {
		return report(a, allowance{stopped, "no"}, func() { a.say("Nothing is allowed. --yes lets this call through once.") })
	}
	if c.Always {
		return allowAlways(a, stopped)
	}
	granted, err := permit.Grant(a.ws, stopped, a.now)
	if err != nil {
		return fmt.Errorf("record the permit: %w", err)
	}
	return report(a, allowance{stopped, "once"}, func() {
		a.say("This exact call may now run once, within %.0f minutes, unless there is a new objection. "+
			"Have the agent repeat it.", granted.Until.Sub(a.now).Minutes())
	})
}

func (a *app) stops() history.Stops { return history.Of(a.ws).Stops(a.now) }

func (c *allowCmd) find(a *app) (history.Stopped, error) {
	if c.Number == nil {
		latest, found := a.stops().Numbered(0)
		if !found {
			return latest, errors.New("the guard has stopped no call in this project")
		}
		return latest, nil
	}
	stopped, found := a.stops().Numbered(*c.Number)
	if !found || *c.Number == 0 {
		return stopped, fmt.Errorf("no stopped call of this project has the number %d: "+
			"see `grapnel allow --list`, or `grapnel allow` for the latest", *c.Number)
	}
	return stopped, nil
}

// confirm asks where it can. Elsewhere, as after `!` in a session, a number or --always is itself the user's word.
func (c *allowCmd) confirm(a *app) bool {
	switch {
	case c.Yes:
		return true
	case a.canAsk():
		return a.confirm("Let it through?")
	}
	return c.Always || c.Number != nil
}

// canAsk reports whether somebody is there to answer a question.
func (a *app) canAsk() bool { return !a.json && term.IsTerminal(int(os.Stdin.Fd())) }

func (c *allowCmd) rows(a *app, stopped history.Stopped) [][]string {
	rows := [][]string{{stopped.Verdict, stopped.Title()}, {"when", a.when(stopped.Time)}}
	for i, reason := range stopped.Reasons {
		rows = append(rows, []string{"why", reason + " (" + stopped.Rules[i] + ")"})
	}
	for _, x := range stopped.Exceptions {
		if c.Always {
			rows = append(rows, []string{"allow", x.String()})
		}
	}
	return rows
}

func allowAlways(a *app, stopped history.Stopped) error {
	if _, err := a.config.Allow(a.ws, stopped.Exceptions); err != nil {
		return err
	}
	if err := history.Of(a.ws).Answer(stopped, history.Excepted, a.now); err != nil {
		return fmt.Errorf("the exception is added, but the call may still be in the queue: %w", err)
	}
	return report(a, allowance{stopped, "always"}, func() { a.say("Added to %s.", a.ws.Show(config.ProjectFile(a.ws))) })
}

func listQueue(a *app) error {
	queue := a.stops().Queue()
	return report(a, queue, func() {
		var rows [][]string
		for _, stopped := range queue {
			rows = append(rows, []string{strconv.Itoa(stopped.Number), a.when(stopped.Time), stopped.Title()})
			for i, reason := range stopped.Reasons {
				rows = append(rows, []string{"", "  " + stopped.Rules[i], reason})
			}
		}
		a.tableOr(rows, "No call is waiting.")
		if len(queue) > 0 {
			a.say("\n`grapnel allow N` lets one through. `grapnel allow --clear` turns the rest down.")
		}
	})
}

func (c *allowCmd) clear(a *app) error {
	cleared := a.stops().Queue()
	if c.Number != nil {
		cleared = slices.DeleteFunc(cleared, func(s history.Stopped) bool { return s.Number != *c.Number })
		if len(cleared) == 0 {
			return fmt.Errorf("call %d is not in the queue: see `grapnel allow --list`", *c.Number)
		}
	}
	for _, stopped := range cleared {
		if err := history.Of(a.ws).Answer(stopped, history.Dismissed, a.now); err != nil {
			return fmt.Errorf("take call %d off the queue: %w", stopped.Number, err)
		}
	}
	return report(a, cleared, func() { a.say("Took %s off the queue.", text.Count(len(cleared), "call")) })
}

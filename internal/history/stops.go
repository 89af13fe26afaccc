package history

import (
	"bytes"
	"context"
	"slices"
	"time"

	"grapnel/internal/base/fspath"
	"grapnel/internal/base/state"
	"grapnel/internal/config"
)

// Stop is what it takes to let through a call that the guard denied or asked about. Its text is redacted.
type Stop struct {
	// Number is what `grapnel allow` knows it by, or 0 if it could not be recorded.
	// It never comes to stand for another call, or for more objections.
	Number  int    `json:"number"`
	Verdict string `json:"verdict"`
	// Folder is where the call would run, as it is shown, or "" for the project's root.
	Folder string `json:"folder,omitempty"`
	// Queued is set while the call needs an approval for which nobody could be asked.
	Queued  bool     `json:"queued"`
	Rules   []string `json:"rules"`
	Reasons []string `json:"reasons"` // one for each of Rules
	// Exceptions would together let it through for good. There are none if none can.
	Exceptions []config.Exception `json:"exceptions,omitempty"`
	// Objections are sorted digests of what Reasons put into words, and all that a permit or an approval lifts.
	Objections []string `json:"objections,omitempty"`
}

// WereShown reports whether all the objections are among the shown ones, which are sorted.
func WereShown(objections, shown []string) bool {
	return !slices.ContainsFunc(objections, func(objection string) bool {
		_, found := slices.BinarySearch(shown, objection)
		return !found
	})
}

// Stopped is a call's latest stop, as it stands now.
type Stopped struct {
	Stop
	Time        time.Time `json:"time"`
	Session     string    `json:"session"`
	Call        string    `json:"call"` // its id
	Tool        string    `json:"tool"`
	Command     string    `json:"command"` // or the paths or arguments of another tool
	Fingerprint string    `json:"fingerprint"`
}

// Title returns the command, with its folder if that is not the project's root.
func (s Stopped) Title() string {
	if s.Folder == "" {
		return s.Command
	}
	return s.Command + " (in " + s.Folder + ")"
}

// Stops is the calls that can still be let through, oldest first.
type Stops []Stopped

// Numbered returns the call with a number, or for 0 the latest.
func (stops Stops) Numbered(number int) (stopped Stopped, found bool) {
	for _, s := range slices.Backward(stops) {
		if number == 0 || s.Number == number {
			return s, true
		}
	}
	return Stopped{}, false
}

// Queue returns the calls that wait for the user, in the order of their numbers. It is never nil.
func (stops Stops) Queue() Stops {
	queue := slices.DeleteFunc(append(Stops{}, stops...), func(s Stopped) bool { return !s.Queued })
	slices.SortFunc(queue, func(a, b Stopped) int { return a.Number - b.Number })
	return queue
}

// A stopIndex is the sum of the entries that have a fingerprint. It spares hooks a search of the record.
type stopIndex struct {
	Built      bool  `json:"built"` // false for a missing or damaged one
	LastNumber int   `json:"last_number"`
	Stops      Stops `json:"stops"`
}

const stopIndexFile = "stops.json"

// A call can be let through for stopLifetime. Of those that are not queued, only the latest mostStops can.
const (
	stopLifetime = 14 * 24 * time.Hour
	mostStops    = 200
)

// Stops returns the project's stopped calls.
func (p Project) Stops(now time.Time) Stops {
	index, _ := state.Read[stopIndex](p.dir, stopIndexFile) // without it, the record tells
	if !index.Built && fspath.Exists(string(p.dir)) {
		if err := p.updateStops(func(built *stopIndex) { index = *built }); err != nil {
			index = p.buildStops()
		}
	}
	index.expire(now)
	return index.Stops
}

// Answer records what the user has decided about a stopped call, which takes it off the queue.
// The kind is Permitted, Excepted or Dismissed.
func (p Project) Answer(s Stopped, kind Kind, now time.Time) error {
	return p.Aside(now).Append(Entry{
		Time: now, Kind: kind, Call: s.Call, Tool: s.Tool, Subject: s.Command, Fingerprint: s.Fingerprint,
	})
}

// wasStopped reports, without decoding the index, whether it holds a call.
func (p Project) wasStopped(fingerprint string) bool {
	index, _ := fspath.ReadAll(p.dir.Path(stopIndexFile)) // many projects have none
	return bytes.Contains(index, []byte(fingerprint))
}

func (p Project) updateStops(change func(*stopIndex)) error {
	return state.Update(context.Background(), p.dir, stopIndexFile, func(index *stopIndex) bool {
		if !index.Built {
			*index = p.buildStops()
		}
		change(index)
		return true
	})
}

func (p Project) buildStops() stopIndex {
	index := stopIndex{Built: true}
	isAboutStop := func(line []byte) bool { return bytes.Contains(line, []byte(`"fingerprint":`)) }
	read := func(s Session) ([]Entry, error) { return s.read(state.Part{Keep: isAboutStop}) }
	entries, _ := p.gather(time.Time{}, read) // a call that cannot be read gets a new number when it is next stopped
	for _, e := range entries {
		if e.Stop == nil || e.Stop.Number > 0 {
			index.add(e)
		}
	}
	return index
}

// numberFor returns the number of a call that is being stopped. It keeps its earlier one, unless an objection is new.
func (x *stopIndex) numberFor(e Entry) int {
	for _, earlier := range x.Stops {
		if earlier.Fingerprint == e.Fingerprint && WereShown(e.Stop.Objections, earlier.Objections) {
			return earlier.Number
		}
	}
	return x.LastNumber + 1
}

// add takes in a call's stop, and numbers it if it is new. Any other entry about the call ends its wait.
func (x *stopIndex) add(e Entry) {
	isSameCall := func(s Stopped) bool { return s.Fingerprint == e.Fingerprint }
	if e.Stop == nil {
		if i := slices.IndexFunc(x.Stops, isSameCall); i >= 0 {
			x.Stops[i].Queued = false
		}
		return
	}
	if e.Stop.Number == 0 {
		e.Stop.Number = x.numberFor(e)
	}
	x.LastNumber = max(x.LastNumber, e.Stop.Number)
	x.Stops = append(slices.DeleteFunc(x.Stops, isSameCall), Stopped{
		Stop: *e.Stop, Time: e.Time, Session: e.Session, Call: e.Call, Tool: e.Tool, Command: e.Subject,
		Fingerprint: e.Fingerprint,
	})
	x.expire(e.Time)
}

func (x *stopIndex) expire(now time.Time) {
	surplus := len(x.Stops) - mostStops
	x.Stops = slices.DeleteFunc(x.Stops, func(s Stopped) bool {
		surplus--
		return now.Sub(s.Time) > stopLifetime || surplus >= 0 && !s.Queued
	})
}

package review

import (
	"cmp"
	"encoding/json"
	"maps"
	"os"
	"slices"
	"strings"
	"time"

	"grapnel/internal/agent/transcript"
	"grapnel/internal/base/text"
	"grapnel/internal/lesson/correction"
)

const (
	// maxReport is the size of the evidence as indented JSON. The client cuts a command's output at 30,000 characters.
	maxReport   = 24_000
	maxClusters = 5000
)

// Findings is the evidence in some transcripts, the most recurrent first.
type Findings struct {
	Evidence []Evidence `json:"evidence"`
	Sessions int        `json:"sessions"`
	Calls    int        `json:"calls"`
	Omitted  int        `json:"omitted"` // evidence that did not fit
	Skipped  int        `json:"skipped_records"`
}

// A recurring piece of evidence is all that had one key.
type recurring struct {
	Evidence
	sessions map[string]bool
	fixes    map[string]int // how often each change was the fix
	words    text.Profile   // of Said
}

// A collector gathers the evidence of many transcripts.
type collector struct {
	Findings
	byKey    map[string]*recurring
	sessions map[string]bool
}

// Reflect streams transcripts, and clusters the evidence in them by recurrence.
func Reflect(files []string, secrets Redactor) (Findings, error) {
	c := collector{byKey: map[string]*recurring{}, sessions: map[string]bool{}}
	var reader transcript.Reader
	for _, name := range files {
		err := c.read(&reader, name, secrets)
		if err != nil && len(files) == 1 {
			return Findings{}, err
		} else if err != nil {
			c.Skipped++
		}
	}
	c.Sessions, c.Skipped = len(c.sessions), c.Skipped+reader.Skipped
	c.choose()
	return c.Findings, nil
}

func (c *collector) read(reader *transcript.Reader, name string, secrets Redactor) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	defer file.Close()
	session := name
	finders := map[string]*finder{} // by subagent, since the calls of each follow one another
	found := func(e Evidence) { c.add(e, session) }
	err = reader.Read(file, func(step transcript.Step) {
		session = cmp.Or(step.Session, session)
		if finders[step.Subagent] == nil {
			finders[step.Subagent] = newFinder(secrets, found)
		}
		finders[step.Subagent].step(step)
	})
	for _, subagent := range slices.Sorted(maps.Keys(finders)) {
		f := finders[subagent]
		f.close()
		c.Calls += f.calls
		if f.calls > 0 {
			c.sessions[session] = true
		}
	}
	return err
}

func (c *collector) add(e Evidence, session string) {
	r := c.clusterOf(e)
	r.sessions[session] = true
	// The latest occurrence with the most frequent fix stands for all.
	if e.Worked != "" {
		r.fixes[e.change]++
	}
	support := func(e Evidence) int {
		if e.Worked == "" {
			return 0
		}
		return r.fixes[e.change]
	}
	shown := r.Evidence
	if r.Times == 0 || cmp.Or(support(e)-support(shown), e.Last.Compare(shown.Last)) >= 0 {
		shown = e
	}
	shown.Times, shown.Sessions = r.Times+1, len(r.sessions)
	shown.Last = slices.MaxFunc([]time.Time{e.Last, r.Last}, time.Time.Compare)
	r.Evidence = shown
}

func (c *collector) clusterOf(e Evidence) *recurring {
	if r := c.byKey[e.key]; r != nil {
		return r
	}
	if len(c.byKey) >= maxClusters {
		c.makeRoom()
	}
	r := &recurring{sessions: map[string]bool{}, fixes: map[string]int{}, words: text.ProfileOf(e.Said)}
	c.byKey[e.key] = r
	return r
}

// makeRoom drops the less useful half of the clusters.
func (c *collector) makeRoom() {
	for _, r := range c.ranked()[maxClusters/2:] {
		delete(c.byKey, r.key)
		if r.worthALook() {
			c.Omitted++
		}
	}
}

func (r *recurring) worthALook() bool { return r.Sessions >= r.minSessions }

// ranked returns the clusters, the most recurrent first, then the weightiest, then the latest.
func (c *collector) ranked() []*recurring {
	return slices.SortedFunc(maps.Values(c.byKey), func(a, b *recurring) int {
		return cmp.Or(b.Sessions-a.Sessions, int(b.weight-a.weight),
			b.Last.Compare(a.Last), strings.Compare(a.key, b.key))
	})
}

// mergeAlike joins what the user said in nearly the same words.
func (c *collector) mergeAlike() {
	var leaders []*recurring
	for _, r := range c.ranked() {
		if r.Said == "" || !r.worthALook() {
			continue
		}
		i := slices.IndexFunc(leaders, func(leader *recurring) bool { return leader.words.Similarity(r.words) >= 0.7 })
		if i < 0 {
			leaders = append(leaders, r)
			continue
		}
		maps.Copy(leaders[i].sessions, r.sessions)
		// An instruction and the message that held it are one occurrence.
		leaders[i].Sessions = len(leaders[i].sessions)
		leaders[i].Times = max(leaders[i].Times, r.Times, leaders[i].Sessions)
		delete(c.byKey, r.key)
	}
}

// choose fills the report. The user's words seldom recur, so what does may take only its share before them.
func (c *collector) choose() {
	c.mergeAlike()
	all := slices.DeleteFunc(c.ranked(), func(r *recurring) bool { return !r.worthALook() })
	chosen, room := map[*recurring]bool{}, maxReport
	take := func(leave int, wanted func(*recurring) bool) {
		for _, r := range all {
			if size := r.size(); !chosen[r] && wanted(r) && room-size >= leave {
				chosen[r], room = true, room-size
			}
		}
	}
	take(maxReport/5, func(r *recurring) bool { return r.Sessions > 2 })
	take(maxReport*2/5, func(r *recurring) bool { return r.Sessions > 1 })
	take(0, func(r *recurring) bool { return r.weight >= correction.Ruling })
	take(0, func(*recurring) bool { return true })
	c.Evidence = []Evidence{}
	for _, r := range all {
		if chosen[r] {
			c.Evidence = append(c.Evidence, r.Evidence)
		}
	}
	c.Omitted += len(all) - len(chosen)
}

func (e *Evidence) size() int {
	data, _ := json.MarshalIndent(e, "    ", "  ") // it holds only text, numbers and a time
	return len(data) + len("    ,\n")
}

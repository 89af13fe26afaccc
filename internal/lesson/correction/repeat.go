// Package correction finds the user's words that are worth remembering. Its cues are English.
package correction

import (
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"grapnel/internal/base/state"
	"grapnel/internal/base/text"
)

// An Instruction is a clause that says how to work, such as "use a feature branch".
type Instruction struct {
	Text string
	// Key is its cue and the words that it is about. It is the same when the user says it again.
	Key string
}

// Instructions returns those in a prompt. A long prompt is a task or was pasted, and has none.
func Instructions(prompt string) (found []Instruction) {
	if strings.HasPrefix(prompt, "/") || utf8.RuneCountInString(prompt) > long {
		return nil
	}
	for _, sentence := range sentences(prompt) {
		if key := keyOf(sentence); key != "" {
			if clause, _, _ := strings.Cut(sentence, " and "); keyOf(clause) == key { // the rest is the task
				sentence = clause
			}
			found = append(found, Instruction{strings.TrimRight(sentence, ".! "), key})
		}
	}
	return found
}

func keyOf(sentence string) string {
	const (
		minor text.Words = "a an the to of in on with our your my any ever you use using do here please directly"
		// These end what the instruction is about.
		joiners text.Words = "instead not and because so when if for rather or as"
		// With these it is about the task at hand.
		pointers text.Words = "this that these those it them same yet now anything but"
	)
	words := ownWords(sentence)
	plain := "¶ " + strings.Join(words, " ") + " ¶"
	var key []string
	switch {
	case strings.HasSuffix(sentence, "?") || falseCues.In(plain):
		return ""
	case text.Phrases("¶ use |¶ always |¶ we use |¶ only use ").In(plain):
		key = []string{"do"}
	case text.Phrases("¶ dont |¶ do not |¶ never |¶ avoid |¶ stop using ").In(plain):
		key = []string{"never"}
	default:
		return ""
	}
	for _, word := range words[1:] {
		isCue := word == "not" && len(key) == 1
		if len(key) == 3 || joiners.Has(word) && !isCue {
			break
		}
		switch {
		case pointers.Has(word):
			return ""
		case !minor.Has(word) && !isCue:
			key = append(key, singular(word))
		}
	}
	if len(key) < 2 {
		return ""
	}
	return strings.Join(key, " ")
}

// IsIn reports whether a text has all the words that the instruction is about.
func (i Instruction) IsIn(s string) bool {
	words := text.Map(wordsOf(s), singular)
	isMissing := func(word string) bool { return !slices.Contains(words, word) }
	return !slices.ContainsFunc(strings.Fields(i.Key)[1:], isMissing)
}

func singular(word string) string { return cmp.Or(strings.TrimSuffix(word, "s"), word) }

// A sighting is the first time that the user gave an instruction. None of their words is stored.
type sighting struct {
	Hash    string `json:"hash"`
	Session string `json:"session"`
	Raised  bool   `json:"raised,omitempty"` // the user has been told that they repeat it
}

// Repeats notes an instruction in a project's state. It reports true once: when a second session has it.
func Repeats(ctx context.Context, dir state.Dir, session string, i Instruction) (bool, error) {
	const file, most = "instructions.json", 500
	now := sighting{Hash: fmt.Sprintf("%.8x", sha256.Sum256([]byte(i.Key))), Session: session}
	repeats := false
	err := state.Update(ctx, dir, file, func(all *[]sighting) bool {
		at := slices.IndexFunc(*all, func(s sighting) bool { return s.Hash == now.Hash })
		if at < 0 {
			*all = append((*all)[max(0, len(*all)-most+1):], now)
			return true
		}
		first := &(*all)[at]
		repeats = !first.Raised && first.Session != session
		first.Raised = first.Raised || repeats
		return repeats
	})
	return repeats && err == nil, err // unless it is on record, it would be said every time
}

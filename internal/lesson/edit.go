package lesson

import (
	"context"
	"errors"
	"slices"
	"strings"

	"grapnel/internal/base/text"
	"grapnel/internal/secret"
	"grapnel/internal/workspace"
)

// An Edit is what the user asks to set in a lesson. A nil field is left as it is.
type Edit struct {
	Text, Why, Hit, Miss *string
	Enforce              *string  // an [Enforcement], or "off"
	Trigger              *Trigger // replaces the whole trigger, and drops its examples
}

// Apply changes a lesson, without the secrets in the edit's text, and then tests it.
func (e Edit) Apply(ctx context.Context, ws *workspace.Workspace, secrets *secret.Masker, l *Lesson) error {
	if e.Trigger != nil {
		if e.Trigger.holdsSecret(secrets) {
			return errors.New("the trigger holds a secret, and lessons are meant to be shared: leave it out")
		}
		l.Trigger, l.Hit, l.Miss = *e.Trigger, "", ""
	}
	set := func(field, value *string) {
		if value != nil {
			*field = strings.TrimSpace(text.Printable(secrets.Redact(*value)))
		}
	}
	set(&l.Text, e.Text)
	set(&l.Why, e.Why)
	set(&l.Hit, e.Hit)
	set(&l.Miss, e.Miss)
	set((*string)(&l.Enforce), e.Enforce)
	l.Text = strings.Join(strings.Fields(l.Text), " ")
	l.tidy()
	if l.Enforce == "off" {
		l.Enforce = ""
	}
	if err := l.Check(); err != nil {
		return err
	}
	return l.Verify(ctx, ws)
}

func (t *Trigger) holdsSecret(secrets *secret.Masker) bool {
	// A pattern may describe what a credential looks like, so only its plain parts are judged by their shape.
	patterns := t.Content + "|" + t.Prompt + "|" + t.Error
	plain := strings.FieldsFunc(patterns, func(r rune) bool { return strings.ContainsRune(`\|()[]{}*+?^$`, r) })
	looksSecret := func(s string) bool { return secrets.Redact(s) != s }
	holdsValue := secrets.Mask(patterns) != patterns
	return holdsValue || slices.ContainsFunc(slices.Concat(t.Commands, []string{t.Path, t.Tool}, plain), looksSecret)
}

// Promote copies a project's lesson to the user's, with other wordings that it stands for. If the user has it
// already, it only adds those wordings, and isNew is false.
func (s Store) Promote(id string, also []string) (promoted Lesson, isNew bool, err error) {
	l, err := s.Find(id, Project, false)
	if err != nil {
		return l, false, err
	}
	l.Scope, l.Also = User, also
	switch old, err := s.Find(id, User, false); {
	case err != nil: // the user has none of that id
	case !old.Covers(&l):
		l.ID = "" // that id is another lesson's
	case also == nil:
		return old, false, nil
	default:
		old.Also = append(old.Also, also...)
		return old, false, s.Update(&old)
	}
	err = s.Add(&l)
	return l, true, err
}

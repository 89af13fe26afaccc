package cli

import (
	"os"
	"testing"
)

func TestRuleReferenceIsCurrent(t *testing.T) {
	page, err := os.ReadFile("../../docs/rules.md")
	if err != nil || string(page) != reference()+"\n" {
		t.Errorf("run: bin/grapnel rules --markdown > docs/rules.md (%v)", err)
	}
}

package secret

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// A block is a part of a message in a transcript. Content is a string, or a list of blocks.
type block struct {
	Type, Text string
	Content    json.RawMessage
}

// textOf returns the text of a block's content.
func textOf(content json.RawMessage) (s string) {
	var blocks []block
	if json.Unmarshal(content, &s) != nil && json.Unmarshal(content, &blocks) == nil {
		for _, b := range blocks {
			s += b.Text
		}
	}
	return s
}

// toolOutputs returns what tools showed the model in a transcript of Claude Code.
func toolOutputs(transcript string) (outputs []string) {
	for line := range strings.Lines(transcript) {
		var record struct{ Message struct{ Content []block } }
		if !strings.Contains(line, `"tool_result"`) || json.Unmarshal([]byte(line), &record) != nil {
			continue
		}
		for _, b := range record.Message.Content {
			if b.Type == "tool_result" {
				outputs = append(outputs, textOf(b.Content))
			}
		}
	}
	return outputs
}

// Every change counts against the limit, though some hide a real secret. With -v, each is shown.
func TestRealOutputsAreLeftAlone(t *testing.T) {
	folder := os.Getenv("GRAPNEL_TRANSCRIPTS")
	if folder == "" {
		t.Skip("GRAPNEL_TRANSCRIPTS names no folder of transcripts")
	}
	files, _ := filepath.Glob(folder + "/*.jsonl")
	seen, changed := map[string]bool{}, 0
	for _, file := range files {
		transcript, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, output := range toolOutputs(string(transcript)) {
			if seen[output] { // a resumed session repeats what went before
				continue
			}
			seen[output] = true
			if found := new(Masker).Find(output); found != nil {
				changed++
				f := found[0]
				t.Logf("%s: %q", f.Name, output[max(0, f.Start-40):min(f.End, f.Start+80)])
			}
		}
	}
	t.Logf("changed %d of %d distinct outputs in %d transcripts", changed, len(seen), len(files))
	if len(seen) == 0 || changed*200 > len(seen) {
		t.Error("at most 0.5% may be changed")
	}
}

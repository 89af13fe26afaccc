package agent

import (
	"encoding/json"
	"reflect"
	"testing"
)

func TestDecodeObjectAgreesWithTheLibrary(t *testing.T) {
	for _, input := range []string{
		`{"hook_event_name":"PostToolUse","cwd":"/a\u00e9\n","tool_input":{"command":"ls","":1},"tool_response":[1, "a"],"duration_ms":1.5}`,
		`{"background_tasks":[{"type":"subagent"}],"is_interrupt":true,"unknown":{"cwd":"x"}}`,
		`{"cwd":null,"tool_input":null,"tool_response":null}`,
		`{"cwd":"first","cwd":"last"}`,
		`{"cwd":7,"prompt":"the rest is still read"}`,
		`{"cwd":"cut`, `[]`, `null`, ``,
	} {
		var got, want ClaudeEvent
		gotErr, wantErr := decodeObject([]byte(input), &got), json.Unmarshal([]byte(input), &want)
		if !reflect.DeepEqual(got, want) || (gotErr == nil) != (wantErr == nil) {
			t.Errorf("%s:\ngot  %+v, %v\nwant %+v, %v", input, got, gotErr, want, wantErr)
		}
	}
}

func TestAParameterInAnotherCaseDoesNotHideTheCommand(t *testing.T) {
	event, err := decodeEvent[ClaudeEvent]([]byte(`{"tool_input":{"command":"runs","Command":"ignored"}}`))
	if got := event.Input.Call("Bash").Command; got != "runs" || err != nil {
		t.Errorf("got %q, %v", got, err)
	}
}

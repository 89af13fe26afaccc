//go:build unix

package test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"sync"
)

// An agentCall is a tool call of the mock model. Its input is a JSON object, or else free text.
type agentCall struct {
	namespace, tool, input string
	first                  func() // what the user does just before it, if anything
}

func (c agentCall) after(first func()) agentCall {
	c.first = first
	return c
}

// endTurn stands in a script where the model says that it is done.
var endTurn agentCall

// use returns a call whose input is pairs of name and value.
func use(tool string, pairs ...string) agentCall {
	input := map[string]string{}
	for i := 0; i < len(pairs); i += 2 {
		input[pairs[i]] = pairs[i+1]
	}
	return agentCall{tool: tool, input: encode(input)}
}

// A mockModel makes the calls of its script, over the Responses API or Gemini's.
type mockModel struct {
	mu           sync.Mutex
	script       []agentCall
	requests     []string // every body, as sent
	conversation string   // that of the last request, as plain text
}

func (m *mockModel) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	m.mu.Lock()
	defer m.mu.Unlock()
	body, _ := io.ReadAll(r.Body)
	var request struct{ Tools, Input, Contents json.RawMessage }
	if json.Unmarshal(body, &request) != nil { // as the agent's proxy, it also keeps all else from leaving
		http.NotFound(w, r)
		return
	}
	m.requests = append(m.requests, string(body))
	next := endTurn
	offersTools := len(request.Tools) > len("[]") || bytes.Contains(request.Input, []byte(`"tools":[{`))
	if offersTools { // side requests offer none
		m.conversation = plainText(request.Input) + plainText(request.Contents)
		if len(m.script) > 0 {
			next, m.script = m.script[0], m.script[1:]
		}
	}
	if next.first != nil {
		next.first()
	}
	w.Header().Set("Content-Type", "text/event-stream")
	if request.Contents != nil {
		answerAsGemini(w, next)
	} else {
		answerAsResponses(w, next, len(m.requests))
	}
}

func answerAsGemini(w io.Writer, c agentCall) {
	part := `{"text":"Done."}`
	if c.tool != "" {
		part = fmt.Sprintf(`{"functionCall":{"name":%q,"args":%s}}`, c.tool, c.input)
	}
	fmt.Fprintf(w, `data: {"candidates":[{"content":{"role":"model","parts":[%s]},"finishReason":"STOP"}]}`+"\n\n", part)
}

func answerAsResponses(w io.Writer, c agentCall, n int) {
	var fields string
	switch {
	case c.tool == "":
		fields = `"type":"message","role":"assistant","content":[{"type":"output_text","text":"Done.","annotations":[]}]`
	case !json.Valid([]byte(c.input)):
		fields = fmt.Sprintf(`"type":"custom_tool_call","call_id":"call_%d","name":%q,"input":%s`, n, c.tool, encode(c.input))
	default:
		fields = fmt.Sprintf(`"type":"function_call","call_id":"call_%d","name":%q,"arguments":%s`, n, c.tool, encode(c.input))
		if c.namespace != "" {
			fields += `,"namespace":` + encode(c.namespace)
		}
	}
	item := fmt.Sprintf(`{"id":"item_%d",%s}`, n, fields)
	const usage = `"usage":{"input_tokens":1,"output_tokens":1,"total_tokens":2}`
	for _, event := range [][2]string{
		{"response.created", fmt.Sprintf(`"response":{"id":"resp_%d","output":[]}`, n)},
		{"response.output_item.done", `"output_index":0,"item":` + item},
		{"response.completed", fmt.Sprintf(`"response":{"id":"resp_%d","status":"completed","output":[%s],%s}`, n, item, usage)},
	} {
		fmt.Fprintf(w, "event: %s\ndata: {\"type\":%q,%s}\n\n", event[0], event[0], event[1])
	}
}

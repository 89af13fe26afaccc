package transcript

import (
	"encoding/json"

	"grapnel/internal/agent"
)

// A geminiRecord is a message. It is written again, whole, each time that one of its calls moves on.
type geminiRecord struct {
	ID        string  `json:"id"`
	Type      string  `json:"type"`
	Timestamp string  `json:"timestamp"`
	Content   content `json:"content"`
	Calls     []struct {
		ID     string          `json:"id"`
		Name   string          `json:"name"`
		Args   json.RawMessage `json:"args"`
		Status string          `json:"status"`
		Result []struct {
			FunctionResponse struct {
				Response struct{ Output, Error string }
			}
		} `json:"result"`
	} `json:"toolCalls"`
}

func (r *Reader) decodeGemini(line []byte) {
	var rec geminiRecord
	if !r.unmarshal(line, &rec) {
		return
	}
	step := r.stepAt(rec.Timestamp)
	if rec.Type == "user" {
		r.said(step, rec.ID, rec.Content.text())
	}
	for _, made := range rec.Calls {
		if len(made.Result) == 0 {
			continue
		}
		r.called(step, made.ID, agent.GeminiCall(made.Name, made.Args))
		response := made.Result[0].FunctionResponse.Response
		output, failed := agent.GeminiOutput(response.Output)
		failed = failed || made.Status != "success"
		r.ended(step, made.ID, newResult(output+response.Error, failed, made.Status == "cancelled"))
	}
}

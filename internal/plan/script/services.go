package script

import (
	"strings"

	"grapnel/internal/base/text"
)

// service follows the requests that delete, mutate or upload, and the deletes of Amazon's libraries.
func (r *runner) service(c *call) (value, bool) {
	if isAmazon(c) {
		return c.result(), r.amazon(c)
	}
	const clients text.Words = "requests httpx axios got ky aiohttp superagent faraday httparty"
	method, url := c.name, c.argument(0, "url")
	switch c.name {
	case "delete", "post", "put":
		if !c.comesFrom(clients) && !strings.HasPrefix(url.text, "http") {
			return value{}, false
		}
	case "fetch", "Request", "axios", "urlopen":
		method = c.option("method").text
		if url.kind == tableValue {
			url = c.option("url")
		}
	case "request":
		method, url = c.argument(0, "method").text, c.argument(1, "url")
	default:
		return value{}, false
	}
	body := c.option("json data body content")
	if !body.isFollowed() {
		body = c.argument(1, "")
	}
	content := body.text
	if body.kind == tableValue {
		content = body.json(3)
	}
	switch {
	case strings.EqualFold(method, "DELETE"):
		r.emit("curl -X DELETE", url.String())
	case strings.Contains(content, "mutation"):
		r.emit("curl", url.String(), "-d", content)
	case len(body.reads) == 1 && body.kind == unknownValue:
		r.emit("curl", url.String(), "-T").arguments += body.reads[0].arguments
	default:
		return value{}, false
	}
	return c.result(), true
}

func isAmazon(c *call) bool {
	return c.comesFrom("boto3 aws s3") || strings.HasPrefix(c.receiver.trail, "client-")
}

// amazon reports whether it has found the command of the aws program for a call.
func (r *runner) amazon(c *call) bool {
	words := text.Parts(strings.TrimSuffix(c.name, "Command"))
	if len(words) == 0 || !text.Words("delete terminate purge").Has(words[0]) {
		return false
	}
	service, isPackage := strings.CutPrefix(c.receiver.trail, "client-")
	if !isPackage {
		service = c.receiver.subject
	}
	bucket := c.option("Bucket").String()
	switch operation := strings.Join(words, "-"); {
	case operation == "delete" && c.comesFrom("objects versions"):
		r.emit("aws s3 rm --recursive", "s3://"+c.receiver.subject)
	case operation == "delete" && c.owner() == "Bucket":
		r.emit("aws s3 rb", "s3://"+c.receiver.subject)
	case operation == "delete-objects":
		r.emit("aws s3 rm --recursive", "s3://"+bucket)
	case operation == "delete-object":
		r.emit("aws s3 rm", "s3://"+bucket+"/"+c.option("Key").String())
	case operation == "delete-bucket":
		r.emit("aws s3 rb", "s3://"+bucket)
	case len(words) > 1 && service != "":
		r.emit("aws", service, operation)
	default:
		return false
	}
	return true
}

package guard

import (
	"grapnel/internal/guard/rule"
	"grapnel/internal/plan/effect"
)

// serviceRules protect what lives in other programs and on other machines, where undo does not reach.
var serviceRules = []Rule{
	{Rule: rule.Rule{
		ID: "database", Verdict: rule.Ask,
		Reason: "Drops, empties or resets a database, table or collection.",
		Safer:  "take a copy first, as in `pg_dump app -f /tmp/app.sql`",
		Stops: []string{
			"psql -c 'drop table orders'", "echo 'DELETE FROM orders' | mysql shop", "redis-cli flushdb",
			"php artisan migrate:fresh", "rails runner Order.delete_all",
		},
		Passes: []string{
			`psql -c "select 'drop table orders'"`, "mysql -e 'DELETE FROM orders WHERE id = 7'", "redis-cli get flushdb",
		},
	}, run: func(p *pass) { p.reportDestroyed(effect.Database) }},
	{Rule: rule.Rule{
		ID: "container", Verdict: rule.Ask,
		Reason: "Removes volumes, or containers in bulk.",
		Safer:  "keep the volumes, as `docker compose down` does",
		Stops:  []string{"docker compose down --volumes", "podman volume prune", "docker rm -f $(docker ps -aq)"},
		Passes: []string{"docker rm -f test-db", "docker run --rm -v .:/src alpine ls"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Container) }},
	{Rule: rule.Rule{
		ID: "cluster", Verdict: rule.Ask,
		Reason: "Deletes resources in a cluster.",
		Safer:  "preview it, as in `kubectl delete namespace shop --dry-run=client`",
		Stops:  []string{"kubectl -n shop delete pvc data", "helm uninstall shop"},
		Passes: []string{"kubectl logs delete-job-7", "helm status shop"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Cluster) }},
	{Rule: rule.Rule{
		ID: "infrastructure", Verdict: rule.Ask,
		Reason: "Destroys infrastructure, or changes it with no review of the plan.",
		Safer:  "show the plan first, as with `terraform plan`",
		Stops:  []string{"tofu destroy", "terraform apply -auto-approve", "npx cdk destroy"},
		Passes: []string{"terraform plan -destroy", "pulumi preview"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Infrastructure) }},
	{Rule: rule.Rule{
		ID: "cloud", Verdict: rule.Ask,
		Reason: "Destroys data or resources in a cloud, hosting, storage, backup, queue or vault service.",
		Safer:  "list or dry-run it first, as in `aws s3 rm s3://logs --recursive --dryrun`",
		Stops: []string{
			"aws dynamodb delete-table --table-name orders", "gh repo delete shop", "rclone sync site remote:www",
			"newcloud volumes destroy v1",
		},
		Passes: []string{"aws dynamodb describe-table --table-name delete-me", "gh issue create --title delete"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Cloud) }},
	{Rule: rule.Rule{
		ID: "registry", Verdict: rule.Ask,
		Reason: "Withdraws a published package or image.",
		Safer:  "deprecate it, as in `npm deprecate shop@1.0.0 broken`",
		Stops:  []string{"npm unpublish shop@1.0.0", "cargo yank shop@1.0.0", "crane delete registry.example.com/shop:1"},
		Passes: []string{"npm uninstall shop", "cargo remove serde"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Registry) }},
	{Rule: rule.Rule{
		ID: "publish", Verdict: rule.Ask,
		Reason: "Publishes a package, whose version can never be used again.",
		Safer:  "see what would go out, with `npm publish --dry-run`",
		Stops:  []string{"npm publish", "cargo publish -p shop", "python -m twine upload dist/shop.whl", "gem push shop.gem"},
		Passes: []string{"npm pack", "npm publish --registry http://localhost:4873", "npm view publish"},
	}, run: func(p *pass) { p.reportEach(effect.Publish) }},
	{Rule: rule.Rule{
		ID: "http-delete", Verdict: rule.Ask,
		Reason: "Sends a destructive HTTP request to anything but a local development server.",
		Safer:  "fetch the resource first, as in `curl https://api.example.com/items/7`",
		Stops:  []string{"curl -XDELETE https://api.example.com/items/7", "gh api --method DELETE repos/acme/shop"},
		Passes: []string{"curl -X DELETE localhost:3000/items/7", "curl https://example.com/docs/delete"},
	}, run: func(p *pass) { p.reportDestroyed(effect.Web) }},
	{Rule: rule.Rule{
		ID: "graphql-mutation", Verdict: rule.Ask, Under: "http-delete",
		Reason: "Runs a GraphQL mutation whose name says that it destroys something.",
		Safer:  "query the object first",
		Stops:  []string{"gh api graphql -f query='mutation { deleteIssue(input: {issueId: 7}) { clientMutationId } }'"},
		Passes: []string{`gh api graphql -f query='mutation { addComment(input: {body: "delete it"}) { url } }'`},
	}, run: func(p *pass) { p.reportDestroyed(effect.GraphQL) }},
	{Rule: rule.Rule{
		ID: "tool-delete", Verdict: rule.Ask,
		Reason: "Has a name which says that it deletes, and undo does not reach what an MCP tool keeps.",
		Safer:  "read the object first, or archive it",
		Tools:  &rule.Examples{Stops: []string{"mcp__notes__delete_note"}, Passes: []string{"mcp__notes__list_deleted"}},
	}, run: func(p *pass) { p.reportDestroyed(effect.Tool) }},
}

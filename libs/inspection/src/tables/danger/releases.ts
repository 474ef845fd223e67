import { rules } from './rule';

export const RELEASE_RULES = [
  ...rules('deploy', {
    'Changes what runs in a cluster.': `
      kubectl apply|replace|patch|edit|scale|set !view-last-applied
      kubectl create -f|--filename|-k
      kubectl create deployment|deploy
      kubectl new-app
      kubectl rollout restart|undo
      kubectl argo rollouts promote|abort|undo|set
      helm install|upgrade|rollback
      helmfile apply|sync
      argocd app sync|rollback
      flux bootstrap|reconcile|install
      istioctl install|upgrade
      skaffold run|deploy|apply
      kapp|devspace|garden|okteto|ko|tk deploy|apply
      kn service create|update|apply
      nomad run
      nomad job run|revert|promote
      docker stack deploy
      docker service update|rollback`,
    'Deploys to a live environment.': `
      vercel deploy|promote|rollback|redeploy|alias !ls
      vercel --prod !build|ls|list|pull|logs
      vercel $ !-v|-h
      netlify|firebase|fly|serverless|sst|sam|eb|azd|kamal|dep|mina|waypoint|deployctl|modal|convex|encore|shopify|forge deploy
      wrangler deploy|publish|rollback
      wrangler pages|versions deploy|publish
      serverless|kamal rollback|redeploy|setup
      sam sync
      fly launch|scale !show
      fly secrets set|unset|import
      railway up|redeploy
      heroku container:release|releases:rollback|rollback|pipelines:promote|config:set|config:unset
      dokku git:from-*|git:load-image|git:sync|ps:rebuild|config:set|config:unset
      git push heroku*|dokku*|prod|production
      supabase functions deploy
      amplify push|publish
      copilot|pm2|render|dokku ... deploy
      cap ... deploy|deploy:rollback|deploy:migrate
      cf push
      zappa|chalice deploy|update|undeploy
      gcloud ... deploy !list|describe
      gcloud run services update|update-traffic|replace
      gcloud app services set-traffic
      aws lambda update-function-*|update-alias
      aws * create-deployment|start-deployment|update-service|update-environment|start-pipeline-execution
      az webapp|functionapp|containerapp|spring deploy|up|update
      az webapp|functionapp deployment * config-zip|swap
      func azure functionapp publish
      doctl apps create|update|create-deployment
      databricks bundle deploy|destroy
      sf project deploy start
      eas submit|update|deploy
      fastlane ... deploy|release|beta|deliver|supply|pilot|upload_to_*
      gh workflow run *deploy*|*release*|*publish*
      mkdocs gh-deploy
      hugo|docusaurus|hexo|ng|mike deploy
      gh-pages|surge
      forge script --broadcast`,
  }),
  ...rules('publish', {
    'Publishes a package or release, or withdraws one.': `
      npm|pnpm|yarn|bun|lerna|changeset|deno|jsr|vsce|expo publish|unpublish|deprecate
      npm dist-tag add|rm
      yarn npm publish
      cargo publish|yank|release
      poetry|uv|flit|hatch|pdm|rye|maturin publish|upload
      twine|anaconda|conan|cabal|stack upload
      setup.py ... upload
      gem push|yank
      mvn ... deploy|deploy:*|release:perform|release:prepare|jib:build
      gradle ... jib
      dotnet nuget push|delete
      nuget|choco|helm|oras|crane|buf|buildah|snapcraft push|upload|cm-push
      pod trunk|repo push
      dart|flutter pub publish
      ansible-galaxy collection publish
      docker|docker-compose push
      docker image|manifest|compose push
      docker ... build|bake --push
      gh|glab release create|upload
      goreleaser release !--snapshot
      goreleaser $ !--snapshot|-v|-h
      skopeo copy ... docker://* $
      crane copy|cp
      skopeo|crane delete
      gcloud builds submit --tag|-t
      aws lambda publish-version|publish-layer-version
      semantic-release|release-it|np`,
  }),
  ...rules('downloaded_code', {
    'Runs code straight from the network, unread.': `
      deno run|eval|install http://*|https://*
      npx|bunx|uvx http://*|https://*|github:*|git+*
      uv|pipx run http://*|https://*
      iex|invoke-expression
      nc|ncat -e|--exec|--sh-exec`,
  }),
];

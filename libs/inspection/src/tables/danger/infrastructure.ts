import { rules } from './rule';

export const INFRASTRUCTURE_RULES = rules('infrastructure', {
  'Applies or destroys infrastructure.': `
      terraform apply|destroy|apply-all|destroy-all|import|taint|force-unlock
      terraform run-all|run apply|destroy
      terraform state rm|mv|push|replace-provider
      terraform workspace delete
      pulumi up|update|destroy|down|import
      pulumi stack|state rm|delete
      cdk deploy|destroy|bootstrap
      serverless|sst remove
      sam delete
      azd up|down|provision
      ansible-playbook|ansible-pull|chef-client
      ansible -a=*state=absent*
      puppet apply
      salt|salt-call ... state.apply|state.highstate|state.sls
      vagrant destroy
      kind|k3d|minikube ... delete
      nixos-rebuild switch|boot`,
  'Deletes cluster resources, or takes them out of service.': `
      kubectl delete|drain|cordon|taint|delete-project
      kubectl adm drain
      kubectl scale --replicas=0
      helm uninstall|delete|del|un
      helmfile destroy|delete
      flux delete|uninstall
      argocd * delete|rm
      istioctl|linkerd|cilium uninstall
      eksctl|kops create|delete|upgrade|update|scale|drain|rolling-update
      kubeadm|talosctl reset|upgrade
      velero ... delete
      velero restore create
      skaffold|kapp delete
      nomad stop
      nomad job stop
      nomad node drain
      docker stack|service|node|secret rm|remove|down
      docker swarm leave
      virsh destroy|undefine|vol-delete
      etcdctl member remove
      vault operator seal`,
  'Deletes or stops cloud resources.': `
      aws * delete*|terminate-*|deregister-*|batch-delete-*|remove-*|release-*|stop-instances|stop-db-*|reboot-*
      aws * schedule-key-deletion|disable-key|close-account|stop-logging|change-resource-record-sets|modify-db-*|failover-*
      gcloud|az|doctl|hcloud|linode-cli|vultr-cli|scw|oci|openstack|ibmcloud|civo|exo ... delete|delete-batch|destroy|terminate|purge
      doctl|linode-cli ... rm
      gcloud compute instances stop|reset
      az vm|aks stop|deallocate
      fly destroy
      fly * destroy|delete|remove|rm
      heroku|dokku destroy|*:destroy|apps:delete|addons:remove
      vercel rm|remove
      vercel * rm|remove
      netlify sites:delete
      eb terminate
      railway down|delete
      wrangler|supabase|databricks|atlas ... delete
      firebase functions:delete|hosting:disable
      cf delete*
      aws-nuke|cloud-nuke`,
  'Deletes or archives a hosted repository or its releases.': `
      gh|glab repo delete|archive|transfer
      gh|glab release|secret|variable delete`,
  'Creates or changes a cloud stack, cluster or server.': `
      aws cloudformation deploy|create-stack*|update-stack*|execute-change-set
      az deployment|stack * create
      aws ec2 run-instances
      aws eks|rds|elasticache|redshift create-cluster|create-db-instance|create-db-cluster|create-nodegroup|update-cluster-*|update-nodegroup-*|restore-db-*
      aws autoscaling update-auto-scaling-group|set-desired-capacity|start-instance-refresh
      gcloud container clusters|node-pools create|create-auto|upgrade|resize|update
      gcloud compute|sql instances create|patch
      gcloud sql backups restore
      az aks|vm create|upgrade|scale|resize
      gcloud deployment-manager deployments create|update`,
  'Shuts down or restarts the machine.': `
      shutdown|reboot|poweroff|halt
      systemctl poweroff|reboot|halt`,
});

import { rules } from './rule';

export const MACHINE_RULES = [
  ...rules('permissions', {
    'Opens a shell as root.': `
      sudo -i|-s|--login|--shell $
      sudo su|bash|sh|zsh $ !-c`,
  }),
  ...rules('disk', {
    'Formats, repartitions or wipes a disk.': `
      mkfs|blkdiscard|lvremove|vgremove|pvremove|pvcreate|lvreduce
      wipefs -a|--all|-o
      fdisk|sfdisk|cfdisk|gdisk|sgdisk * !-l|--list|-p|--print|-d|--dump
      parted ... mklabel|mktable|mkpart|rm|resizepart
      cryptsetup luksformat|erase|lukserase|lukskillslot|luksremovekey|reencrypt
      diskutil erase*|zerodisk|randomdisk|secureerase|partitiondisk|reformat
      diskutil apfs delete*|erase*
      mdadm --create|-C|--zero-superblock|--stop|--fail|--remove
      zfs|zpool destroy|rollback|labelclear
      zpool create
      btrfs subvolume|device delete
      nvme format|sanitize
      hdparm --security-erase|--security-erase-enhanced
      badblocks -w`,
  }),
  ...rules('permissions', {
    "Changes the machine's users or their privileges.": `
      useradd|adduser|userdel|deluser|usermod|groupmod|groupdel|gpasswd|chpasswd|setcap|dseditgroup
      passwd !-S|--status
      visudo !-c|--check
      dscl -append|-create|-passwd|-delete
      createuser -s|--superuser`,
    "Switches off a firewall or another of the machine's defences.": `
      iptables|ip6tables -F|--flush|-P|--policy|-X
      nft flush
      ufw disable|reset
      ufw default allow
      setenforce 0|permissive
      csrutil disable
      spctl --master-disable
      systemctl stop|disable|mask firewalld*|ufw*|apparmor*|auditd*`,
    'Gives a container full control of its host.': `
      docker ... run|create --privileged|-v=/:*|--volume=/:*`,
    'Changes who may do what in a cloud account or cluster.': `
      aws iam attach-*|detach-*|put-*|add-*|update-*|set-*|create-access-key|create-login-profile|create-policy-version|create-user|deactivate-*
      aws * put-bucket-policy|put-bucket-acl|put-object-acl|put-key-policy|put-resource-policy|add-permission|set-repository-policy
      aws s3|s3api --acl=public-*
      aws s3api|s3control put-public-access-block
      aws ec2 authorize-security-group-*|modify-snapshot-attribute|modify-image-attribute
      gcloud ... add-iam-policy-binding|remove-iam-policy-binding|set-iam-policy
      gcloud compute firewall-rules create|update
      gsutil iam|acl|defacl ch|set
      az role assignment|definition create|update
      az keyvault set-policy
      az storage container set-permission
      az ad group member add
      kubectl create clusterrolebinding|rolebinding|clusterrole
      kubectl ... policy add-*
      kubectl certificate approve
      vault policy write|delete
      gh pr merge --admin
      gh repo edit --visibility
      gh api *collaborators/*|*memberships/*|*/protection -X=put|--method=put
      npm owner|access add|rm|grant|set`,
  }),
];

import type { DangerRule } from './rule';

export const MACHINE_RULES: DangerRule[] = [
  {
    family: 'permissions',
    reason: 'Opens a shell as root.',
    commands: `
      sudo -i|-s|--login|--shell $
      sudo su|bash|sh|zsh $ !-c`,
  },
  {
    family: 'disk',
    reason: 'Formats, repartitions or wipes a disk.',
    commands: `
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
  },
  {
    family: 'permissions',
    reason: "Changes the machine's users or their privileges.",
    commands: `
      useradd|adduser|userdel|deluser|usermod|groupmod|groupdel|gpasswd|chpasswd|setcap|dseditgroup
      passwd !-S|--status
      visudo !-c|--check
      dscl -append|-create|-passwd|-delete
      createuser -s|--superuser`,
  },
  {
    family: 'permissions',
    reason: "Switches off a firewall or another of the machine's defences.",
    commands: `
      iptables|ip6tables -F|--flush|-P|--policy|-X
      nft flush
      ufw disable|reset
      ufw default allow
      setenforce 0|permissive
      csrutil disable
      spctl --master-disable
      systemctl stop|disable|mask firewalld*|ufw*|apparmor*|auditd*`,
  },
  {
    family: 'permissions',
    reason: 'Gives a container full control of its host.',
    commands: `
      docker ... run|create --privileged|-v=/:*|--volume=/:*`,
  },
  {
    family: 'permissions',
    reason: 'Changes who may do what in a cloud account or cluster.',
    commands: `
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
      gh repo edit --visibility
      gh api *collaborators/*|*memberships/*|*/protection -X=put|--method=put
      npm owner|access add|rm|grant|set`,
  },
];

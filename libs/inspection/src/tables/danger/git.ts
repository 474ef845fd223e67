import { rules } from './rule';

export const GIT_RULES = rules('git_history', {
  "Force-pushes, which overwrites the remote branch's history.": `
      git push -f|--force|--force-with-lease|--mirror
      git push ... +*
      hg push -f|--force
      gh repo sync --force`,
  'Deletes a main branch, or many branches, on the remote.': `
      git push ... main|master|trunk|develop|prod|production|release*|staging|refs/heads/main|refs/heads/master -d|--delete
      git push ... :main|:master|:trunk|:develop|:prod|:production|:release*|:refs/heads/main|:refs/heads/master
      git push --prune
      git push ... … -d|--delete`,
  'Discards uncommitted work, which cannot be brought back.': `
      git reset --hard|--merge
      git clean -f|--force|-d|-x
      git checkout|switch -f|--force|--discard-changes
      git checkout ... .|./|:/|*/ !-b|-B|--ours|--theirs
      git checkout -- !--ours|--theirs
      git checkout head * !-b|-B
      git checkout * *.*|*/* !-b|-B|-t|--track|--orphan|--ours|--theirs|--conflict
      git restore * !--staged|--stage|--stag|-S|--ours|--theirs
      git restore -W|--worktree
      git stash clear
      git worktree remove -f|--force
      git rm -r -f|--force !--cached
      git read-tree --reset -u
      git checkout-index -f|--force -a|--all
      hg purge|strip
      hg revert -a|--all
      hg update|up -C|--clean
      svn revert -R|--recursive`,
  "Rewrites the repository's history, or removes the means to recover it.": `
      git filter-branch|filter-repo !--analyze
      git-filter-repo|bfg !--analyze
      git rebase --root
      git reflog expire|delete
      git gc --prune=now|--prune=all
      git update-ref ... head|refs/heads/main|refs/heads/master -d
      git lfs migrate import|export`,
});

import { rules } from './rule';

export const DATA_RULES = [
  ...rules('data_loss', {
    'Drops or erases a database.': `
      dropdb|dropuser|pg_dropcluster|pg_resetwal
      mysqladmin|mariadb-admin ... drop
      pg_restore -c|--clean
      mongorestore|mongoimport --drop
      manage.py flush|reset_db
      dbt run|build|seed --full-refresh
      artisan db:wipe|migrate:fresh|migrate:reset|migrate:refresh
      console doctrine:database:drop|doctrine:schema:drop|doctrine:fixtures:load
      prisma migrate reset
      supabase db reset
      typeorm schema:drop
      sequelize db:drop
      flyway ... clean
      liquibase ... drop-all|dropall
      dbmate|migrate drop
      atlas schema clean
      diesel|sqlx database|db drop|reset
      dotnet ef database drop
      heroku pg:reset|pg:backups:restore|pg:copy
      turso db destroy
      pscale database|branch delete
      neonctl|neon ... delete|reset
      bq rm|truncate
      cbt deletetable|deleteallrows|deleteinstance
      firebase firestore:delete|database:remove
      influx ... delete
      nodetool truncate*|decommission|removenode|clearsnapshot`,
    'Erases the contents of a queue, topic or store.': `
      kafka-topics|kafka-topics.sh|kafka-consumer-groups|kafka-consumer-groups.sh --delete
      kafka-consumer-groups|kafka-consumer-groups.sh --reset-offsets --execute
      kafka-delete-records|kafka-delete-records.sh|memcflush|memflush
      rpk|kafkactl|confluent|pulsar-admin ... delete
      rabbitmqctl reset|force_reset|purge_queue|delete_*
      rabbitmqadmin purge|delete
      nats stream|kv|object|consumer rm|del|delete|purge
      celery ... purge
      etcdctl del --prefix|--from-key
      solr delete
      vault lease revoke -prefix
      consul kv delete -recurse
      aws sqs purge-queue
      vault kv delete|destroy
      vault kv metadata delete
      vault delete
      vault secrets|auth disable`,
    'Deletes container volumes, with the data in them.': `
      docker volume rm|remove|prune
      docker system prune --volumes|-a|--all
      docker system reset
      docker compose down -v|--volumes
      docker-compose down -v|--volumes`,
  }),
  ...rules('deletion', {
    'Deletes stored objects or backups in bulk.': `
      aws s3 rm|rb
      aws s3 sync --delete
      gsutil rm|rb
      gsutil rsync -d
      gcloud storage rm
      gcloud storage rsync --delete-unmatched-destination-objects
      azcopy rm|remove
      s3cmd|s5cmd|mc rm|del|rb
      rclone purge|delete|sync|cleanup
      hdfs|hadoop -rm|-rmr
      restic forget|prune
      borg delete|prune`,
    "Deletes all of a user's scheduled jobs.": `
      crontab -r`,
  }),
  ...rules('migration', {
    "Changes a database's schema.": `
      prisma migrate deploy|dev|resolve !--create-only
      prisma|supabase db push
      supabase migration up|down|repair
      drizzle-kit push|push:*|migrate
      alembic upgrade|downgrade|stamp
      flask db upgrade|downgrade
      aerich upgrade|downgrade
      airflow db migrate|upgrade|downgrade|reset
      manage.py migrate|migrate_schemas
      artisan migrate|migrate:rollback
      console doctrine:migrations:migrate|doctrine:migrations:execute|doctrine:schema:update|d:m:m
      knex migrate:latest|migrate:up|migrate:down|migrate:rollback
      sequelize db:migrate|db:migrate:undo*
      typeorm|mikro-orm|ace migration:run|migration:revert|migration:up|migration:down|migration:fresh|migration:rollback|schema:sync
      flyway ... migrate|undo|repair|baseline
      liquibase ... update|update-count|update-to-tag|rollback|rollback-count|rollbackcount|rollback-to-date
      migrate|goose|dbmate|sql-migrate|db-migrate|node-pg-migrate|migrate-mongo ... up|up-to|down|down-to|redo|reset|force|goto|migrate|rollback
      atlas migrate|schema apply|down
      diesel|sqlx migration|migrate run|revert|redo
      cargo sqlx migrate run|revert
      sqitch deploy|revert|rebase
      hasura migrate|metadata apply
      dotnet ef database update
      dotnet-ef database update|drop
      wrangler d1 migrations apply
      mvn ... flyway:migrate|flyway:clean|liquibase:update|liquibase:rollback
      phinx|yoyo migrate|apply|rollback
      pt-online-schema-change|gh-ost --execute`,
  }),
];

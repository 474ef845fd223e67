export * from '@holdpoint/testing/api';

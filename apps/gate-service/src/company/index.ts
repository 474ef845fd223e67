import { Module } from '@nestjs/common';
import { Company } from './company';
import { CompanyController } from './company.controller';
import { CompanySignIn } from './company-sign-in';

/** Signing in at the company's OpenID Connect provider, and keeping each person's rights equal to what it says. */
@Module({ controllers: [CompanyController], providers: [Company, CompanySignIn] })
export class CompanyModule {}
